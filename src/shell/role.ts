import type { Category, Extent } from './command.ts';
import type { Word } from './words.ts';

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
