import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { sync as writeAtomically } from 'write-file-atomic';
import { canTouch, readOwnFile } from '../machine/own-files.ts';
import { asNumber, asObject, type Json, parseJson } from './json.ts';

// What fleetwatch remembers between runs is a convenience: a file that cannot be read or written stops nothing.

const VERSION = 1;

function read(path: string): Json {
  try {
    return asObject(parseJson(readOwnFile(path).toString()));
  } catch {
    return {};
  }
}

/** Empty where the file is missing, damaged or in another format. */
export function readState(path: string): Json {
  const state = read(path);
  return state.version === VERSION ? state : {};
}

/** Replaces the file in one step, unless a newer fleetwatch wrote it. */
export function writeState(path: string, state: Json): void {
  if (!canTouch(path) || (asNumber(read(path).version) ?? 0) > VERSION) return;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeAtomically(path, `${JSON.stringify({ version: VERSION, ...state })}\n`, { mode: 0o600, fsync: false });
  } catch (error) {
    // Where the disk is full or read-only, what is in memory still holds.
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
  }
}
