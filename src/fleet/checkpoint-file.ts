// A checkpoint's bytes: a checksum, a line with all that a quick run needs, and a line with the bulk.
import { crc32 } from 'node:zlib';
import { HOTSPOTS_IN_A_ROW } from '../session/reads/hotspots.ts';
import type { Session } from '../session/session.ts';
import type { FileInfo } from '../source/source.ts';
import { isSameFile, type Reading } from './reading.ts';

const CHECKSUM_BYTES = 4;

interface Bulk {
  state?: unknown;
  session: Partial<Session>;
  otherFiles?: Session['reads']['files'];
}

export type Split = (reading: Reading) => [brief: Reading, bulk: Bulk];

export const forRows: Split = (reading) => {
  const { timeline, changedFiles, reads } = reading.session;
  const hottest = { ...reads, files: reads.files.slice(0, HOTSPOTS_IN_A_ROW) };
  return [
    { ...reading, session: { ...reading.session, timeline: [], changedFiles: {}, reads: hottest } },
    { session: { timeline, changedFiles }, otherFiles: reads.files.slice(HOTSPOTS_IN_A_ROW) },
  ];
};

/** `key` is part of the checksum, so that bytes saved under another are as good as damaged. */
export function encode(reading: Reading, key: string, split: Split): Buffer {
  const [brief, bulk] = split(reading);
  const bytes = Buffer.from(`${' '.repeat(CHECKSUM_BYTES)}${JSON.stringify(brief)}\n${JSON.stringify(bulk)}`);
  bytes.writeUInt32BE(checksum(bytes, key));
  return bytes;
}

/** The bulk is left out if the transcript is still `briefFor`, since nothing will then be folded or saved. */
export function decode(bytes: Buffer, key: string, briefFor?: FileInfo): Reading | undefined {
  if (bytes.readUInt32BE() !== checksum(bytes, key)) return undefined;
  const lineEnd = bytes.indexOf('\n', CHECKSUM_BYTES);
  const reading = JSON.parse(bytes.toString('utf8', CHECKSUM_BYTES, lineEnd)) as Reading;
  if (briefFor && isSameFile(reading.file, briefFor)) return reading;
  const { state = reading.state, session, otherFiles = [] } = JSON.parse(bytes.toString('utf8', lineEnd)) as Bulk;
  reading.state = state;
  Object.assign(reading.session, session).reads.files.push(...otherFiles);
  return reading;
}

function checksum(bytes: Buffer, key: string): number {
  return crc32(bytes.subarray(CHECKSUM_BYTES), crc32(key));
}
