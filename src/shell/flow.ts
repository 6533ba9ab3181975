import { isWholeFile, type Category, type Extent } from './command.ts';
import { namedExtent, nameOf, narrow } from './extent.ts';
import { isAnchored, resolvePath } from './paths.ts';
import type { Word } from './words.ts';

/** A part of what goes down a pipe or to the screen: some of a file's lines, or a program's own output. */
export type OutputPiece = FilePiece | { kind: 'output'; category: Exclude<Category, 'read' | 'compound'> };

interface FilePiece {
  kind: 'file';
  /** Absent where the file's name cannot be known. */
  path?: string;
  extent: Extent;
  /** How many of `SideEffects.changes` came before it, since a read after a change is no repeat. */
  after: number;
}

/** What a command has done so far, apart from printing. */
export interface SideEffects {
  /** `undefined` stands for any file. */
  changes: (string | undefined)[];
  edits: boolean;
  checks?: true;
  /** The work whose output went to a file or to another program. */
  redirectedWork: Set<Category>;
}

/** One shell, or one subshell. */
export interface ShellScope {
  sideEffects: SideEffects;
  /** `undefined` is wherever the command began, and `null` a folder that cannot be known. */
  folder: string | undefined | null;
  depth: number;
}

export function pathOf(word: Word | undefined, { folder }: Pick<ShellScope, 'folder'>): string | undefined {
  if (!word?.known || word.text === '') return undefined;
  return folder === null && !isAnchored(word.text) ? undefined : resolvePath(word.text, folder ?? undefined);
}

export function filePiece(word: Word | undefined, extent: Extent, scope: ShellScope): OutputPiece {
  return { kind: 'file', path: pathOf(word, scope), extent, after: scope.sideEffects.changes.length };
}

/** What is left when a program keeps `extent` of all these pieces together. */
export function narrowPieces(pieces: OutputPiece[], extent: Extent): OutputPiece[] {
  // Line numbers are a file's own only where it is alone in the pipe.
  const kept = pieces.length > 1 && !isWholeFile(extent) ? namedExtent(`${nameOf(extent)} of several`) : extent;
  return pieces.map((piece) => (piece.kind === 'file' ? { ...piece, extent: narrow(piece.extent, kept) } : piece));
}

export function noteChanges(words: readonly Word[], scope: ShellScope): void {
  for (const word of words) if (!isDevice(word)) scope.sideEffects.changes.push(pathOf(word, scope));
}

/** `/dev/null`, `/dev/stderr` and the like. */
export function isDevice(word: Word | undefined): boolean {
  return word !== undefined && /^\/dev\/(?!shm\/)/.test(word.text);
}
