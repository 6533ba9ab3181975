import { posix } from 'node:path';
import type { Machine } from '../../machine/source/source.ts';
import { jsonDocument } from '../../store/document.ts';
import type { TranscriptName } from '../../store/files.ts';
import { asObjects } from '../../store/json.ts';

const TRANSCRIPT = /^sessions\/([^/]+)\/([^/]+)\.messages\.json$/;
/** The records are the document's head, and then each message. */
const MESSAGES = jsonDocument(({ origin, messages }) => [{ origin }, ...asObjects(messages)]);

export function home({ home, env }: Pick<Machine, 'home' | 'env'>): string {
  return env.CLINE_DATA_DIR || `${env.CLINE_DIR || `${home}/.cline`}/data`;
}

/** A subagent's messages lie in its parent's folder. */
export function identify(path: string): TranscriptName | undefined {
  const [, folder, id] = TRANSCRIPT.exec(path) ?? [];
  return id ? { id, parent: id === folder ? undefined : folder, format: MESSAGES } : undefined;
}

/** It has the session's folder, title, pid and status. A subagent shares its parent's. */
export function manifestOf(transcript: string): string {
  const folder = posix.dirname(transcript);
  return `${folder}/${posix.basename(folder)}.json`;
}

export function isSubagent(transcript: string): boolean {
  return transcript.replace(/\.messages\.json$/, '.json') !== manifestOf(transcript);
}
