import { type Category, type Extent, WHOLE_FILE } from './command.ts';
import type { Word } from './words.ts';
import { divert, namesFile } from './redirects.ts';
import { filePiece, narrowPieces, noteChanges, pathOf, type Piece, type Scope } from './flow.ts';

/** What one program does with its arguments. */
export type Role =
  /** Prints `extent` of each file, or with no files, of its input. With `asOne`, the files are numbered as one text. */
  | { kind: 'reader'; files: Word[]; extent: Extent; asOne?: boolean }
  /** Prints its input, reworked or not, and saves it in `copies`. */
  | { kind: 'filter'; extent: Extent; copies?: Word[] }
  /** Prints no file. It may change `changes`, which are files or folders. */
  | { kind: 'worker'; category: Exclude<Category, 'read' | 'compound'>; changes?: Word[]; folder?: Word }
  /** Only sets the scene for other commands, as `echo ---` does. */
  | { kind: 'aside' };

/** Stands for files that a command does not name. */
export const UNNAMED: Word = { text: '', known: false };
export const THIS_FOLDER: Word = { text: '.', known: true };

/** Plays one program's role on what is piped to it, and gives what it prints. */
export function perform(role: Role, input: Piece[] | undefined, scope: Scope): Piece[] {
  switch (role.kind) {
    case 'aside':
      return [];
    case 'reader':
      return read(role, input ?? [], scope);
    case 'filter':
      if (role.copies?.length) {
        noteChanges(role.copies, scope);
        divert(input ?? [], true, scope);
      }
      return input ? narrowPieces(input, role.extent) : [{ kind: 'output', category: 'other' }];
    case 'worker':
      return work(role, input ?? [], scope);
  }
}

function read({ files, extent, asOne }: Role & { kind: 'reader' }, input: Piece[], scope: Scope): Piece[] {
  const named = files.filter(namesFile);
  if (named.length === 0) return narrowPieces(input, extent);
  const pieces = named.map((file) => filePiece(file, asOne ? WHOLE_FILE : extent, scope));
  return asOne ? narrowPieces(pieces, extent) : pieces;
}

function work({ category, changes = [], folder }: Role & { kind: 'worker' }, input: Piece[], scope: Scope): Piece[] {
  noteChanges(changes, folder ? { ...scope, folder: pathOf(folder, scope) ?? null } : scope);
  if (changes.length > 0) scope.trace.edits = true;
  // `npm test | grep FAIL` is still a test, and `git log | python count.py` is still git.
  const source = input.find((piece) => piece.kind === 'output');
  const onlySifts = category === 'search' || category === 'other';
  return [onlySifts && source ? source : { kind: 'output', category }];
}
