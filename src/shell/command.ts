/** Inclusive and counted from 1. With no `to`, it runs to the file's end. */
export interface LineRange {
  from: number;
  to?: number;
}

export const CATEGORIES = ['read', 'search', 'git', 'edit', 'build/test', 'compound', 'other'] as const;

export type Category = (typeof CATEGORIES)[number];

/** Numbered lines, or else a name for a part whose line numbers cannot be known, such as `last 20`. */
export type Extent = readonly LineRange[] | string;

export const WHOLE_FILE: Extent = [{ from: 1 }];

export interface FileRead {
  kind: 'read';
  path: string;
  extent: Extent;
  /** How much of the command's output is put down to this read, from 0 to 1. */
  share: number;
}

interface PathChange {
  kind: 'change';
  /** A file or a folder. Absent where any file may have changed. */
  path?: string;
}

export type Effect = FileRead | PathChange;

/** What a command does, as far as its text shows. */
export interface Classification {
  category: Category;
  /** In the order in which they happen. */
  effects: readonly Effect[];
  /** It sets out to change files, as opposed to saving its output in one. */
  edits: boolean;
  /** It runs tests or a build. */
  checks?: true;
  /** It shows a file whose name cannot be known. */
  unclear: boolean;
}

export function isWholeFile(extent: Extent): boolean {
  return typeof extent !== 'string' && extent.some(({ from, to }) => from <= 1 && to === undefined);
}
