import { type Category, type Extent, WHOLE_FILE } from './command.ts';
import type { Word } from './words.ts';
import { noteRedirected, namesFile } from './redirects.ts';
import { filePiece, narrowPieces, noteChanges, pathOf, type OutputPiece, type ShellScope } from './flow.ts';

/** What one program does with its arguments. */
export type Behaviour =
  /** Prints `extent` of each file, or with no files, of its input. With `asOne`, the files are numbered as one text. */
  | { kind: 'reader'; files: Word[]; extent: Extent; asOne?: boolean }
  /** Prints its input, reworked or not, and saves it in `copies`. */
  | { kind: 'filter'; extent: Extent; copies?: Word[] }
  /** Prints no file. It may change `changes`, which are files or folders. */
  | { kind: 'task'; category: Exclude<Category, 'read' | 'compound'>; changes?: Word[]; folder?: Word }
  /** Prints nothing worth counting and changes no file, such as `echo ---` or `export`. */
  | { kind: 'setup' };

/** Stands for files that a command does not name. */
export const UNNAMED_FILES: Word = { text: '', known: false };
export const CURRENT_FOLDER: Word = { text: '.', known: true };

/** What a program prints, given what is piped to it. Its changes to files are noted in `scope`. */
export function applyBehaviour(
  behaviour: Behaviour,
  input: OutputPiece[] | undefined,
  scope: ShellScope,
): OutputPiece[] {
  switch (behaviour.kind) {
    case 'setup':
      return [];
    case 'reader':
      return read(behaviour, input ?? [], scope);
    case 'filter':
      if (behaviour.copies?.length) {
        noteChanges(behaviour.copies, scope);
        noteRedirected(input ?? [], true, scope);
      }
      return input ? narrowPieces(input, behaviour.extent) : [{ kind: 'output', category: 'other' }];
    case 'task':
      return runTask(behaviour, input ?? [], scope);
  }
}

function read(
  { files, extent, asOne }: Behaviour & { kind: 'reader' },
  input: OutputPiece[],
  scope: ShellScope,
): OutputPiece[] {
  const named = files.filter(namesFile);
  if (named.length === 0) return narrowPieces(input, extent);
  const pieces = named.map((file) => filePiece(file, asOne ? WHOLE_FILE : extent, scope));
  return asOne ? narrowPieces(pieces, extent) : pieces;
}

function runTask(
  { category, changes = [], folder }: Behaviour & { kind: 'task' },
  input: OutputPiece[],
  scope: ShellScope,
): OutputPiece[] {
  noteChanges(changes, folder ? { ...scope, folder: pathOf(folder, scope) ?? null } : scope);
  if (changes.length > 0) scope.sideEffects.edits = true;
  // `npm test | grep FAIL` is still a test, and `git log | python count.py` is still git.
  const source = input.find((piece) => piece.kind === 'output');
  const onlyFilters = category === 'search' || category === 'other';
  return [onlyFilters && source ? source : { kind: 'output', category }];
}
