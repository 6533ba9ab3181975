import type { KnownFiles } from '../known.ts';

/** Keeps `known` up to date with one existing folder, at any depth, until the returned function is called. */
export type Notifier = (root: string, known: KnownFiles, onError: (error: NodeJS.ErrnoException) => void) => () => void;
