import type { Slices } from './slices.ts';

/** One file's reads in one session. */
export interface FileReads extends Slices {
  path: string;
  reads: number;
  /** How many of the reads were of less than the whole file. */
  partial: number;
  bytes: number;
  /** How many of the reads showed only lines that had been read before, unchanged. */
  repeats: number;
  repeatBytes: number;
  /** How often the same lines were read since the session's latest edit: 1, plus one for each repeat. */
  streak: number;
  /** The ledger's step at its latest read, and at its latest change. */
  readStep: number;
  changeStep: number;
}

export const MAX_READ_FILES = 2000;

/** Most read first, then by path. */
export function byReads(a: { path: string; reads: number }, b: { path: string; reads: number }): number {
  return b.reads - a.reads || (a.path < b.path ? -1 : Number(a.path > b.path));
}

/** Adds a file that has no reads yet. When the list is full, the oldest of the least read makes room. */
export function addFile(files: FileReads[], path: string): FileReads {
  if (files.length >= MAX_READ_FILES) {
    const leastRead = files.reduce((a, b) => ((a.reads - b.reads || a.readStep - b.readStep) <= 0 ? a : b));
    files.splice(files.indexOf(leastRead), 1);
  }
  const file = {
    path,
    reads: 0,
    partial: 0,
    bytes: 0,
    repeats: 0,
    repeatBytes: 0,
    streak: 0,
    readStep: 0,
    changeStep: 0,
    slices: [],
  };
  files.push(file);
  return file;
}

/** Keeps `files` sorted after one file's count has risen. */
export function promote(files: FileReads[], file: FileReads): void {
  let index = files.indexOf(file);
  for (let above = files[index - 1]; above && byReads(file, above) < 0; above = files[index - 1]) {
    files[index--] = above;
  }
  files[index] = file;
}
