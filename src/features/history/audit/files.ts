import { posix } from 'node:path';
import type { ScannedSession } from '../scan/index.ts';
import type { FileDigest } from './digest.ts';
import { isWithin } from '../../../shell/paths.ts';
import { increase, mostFirst } from '../../../text/counts.ts';

/** One file's reads, summed over the sessions. */
export interface FileTotals {
  path: string;
  /** The end of the path, from the name of a session's folder on. */
  name: string;
  reads: number;
  repeats: number;
  repeatBytes: number;
  sessions: number;
  /** By label, the reads of the parts that the repeating sessions read most. */
  parts?: Map<string, number>;
  /** The session that repeated it most. */
  worst?: { id: string; host: string; repeats: number };
}

/** The sum does not depend on the order of the sessions. */
export function addFileReads(
  files: Map<string, FileTotals>,
  digest: FileDigest,
  { id, host, session }: ScannedSession<'audit'>,
): void {
  const [path, reads, repeated] = digest;
  const file = files.get(path) ?? { path, name: path, reads: 0, repeats: 0, repeatBytes: 0, sessions: 0 };
  files.set(path, file);
  file.reads += reads;
  file.sessions++;
  const name = shortName(path, session.meta.cwd);
  if (name.length < file.name.length) file.name = name;
  if (!repeated) return;

  const repeats = repeated.count;
  file.repeats += repeats;
  file.repeatBytes += repeated.bytes;
  const { worst } = file;
  if (!worst || repeats > worst.repeats || (repeats === worst.repeats && id + host < worst.id + worst.host)) {
    file.worst = { id, host, repeats };
  }
  const parts = (file.parts ??= new Map<string, number>());
  for (const [label, times] of repeated.parts) increase(parts, label, times);
}

function shortName(path: string, cwd: string | undefined): string {
  return cwd && cwd !== '/' && isWithin(path, cwd) ? posix.basename(cwd) + path.slice(cwd.length) : path;
}

export function hottestPart({ parts }: FileTotals): string | undefined {
  return mostFirst(parts ?? [])[0]?.[0];
}
