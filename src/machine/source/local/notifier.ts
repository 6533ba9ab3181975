import type { KnownFiles } from '../known.ts';

/** Keeps `known` up to date with one existing folder, at any depth, until the returned function is called. */
export type Notifier = (root: string, known: KnownFiles, listener: Listener) => () => void;

interface Listener {
  /** A known file was written to, which is left to the listener to look into. */
  onWrite: (path: string) => void;
  onError: (error: NodeJS.ErrnoException) => void;
}
