import { posix } from 'node:path';
import type { Surveyed } from '../fleet/survey.ts';
import type { Hotspot } from '../session/reads/hotspots.ts';
import { partsRead } from '../session/reads/slices.ts';
import { isWithin } from '../shell/paths.ts';
import { increase, mostFirst } from '../text/counts.ts';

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

const PARTS_A_SESSION = 3;

/** The sum does not depend on the order of the sessions. */
export function addFileReads(files: Map<string, FileTotals>, hotspot: Hotspot, { id, host, session }: Surveyed): void {
  const { path, repeats } = hotspot;
  const file = files.get(path) ?? { path, name: path, reads: 0, repeats: 0, repeatBytes: 0, sessions: 0 };
  files.set(path, file);
  file.reads += hotspot.reads;
  file.sessions++;
  const name = shortName(path, session.meta.cwd);
  if (name.length < file.name.length) file.name = name;
  if (repeats === 0) return;

  file.repeats += repeats;
  file.repeatBytes += hotspot.repeatBytes;
  const { worst } = file;
  if (!worst || repeats > worst.repeats || (repeats === worst.repeats && id + host < worst.id + worst.host)) {
    file.worst = { id, host, repeats };
  }
  const parts = (file.parts ??= new Map<string, number>());
  const hottest = partsRead(hotspot).sort((a, b) => b.reads - a.reads);
  for (const { label, reads } of hottest.slice(0, PARTS_A_SESSION)) increase(parts, label, reads);
}

function shortName(path: string, cwd: string | undefined): string {
  return cwd && cwd !== '/' && isWithin(path, cwd) ? posix.basename(cwd) + path.slice(cwd.length) : path;
}

export function hottestPart({ parts }: FileTotals): string | undefined {
  return mostFirst(parts ?? [])[0]?.[0];
}
