import { posix } from 'node:path';
import type { Source } from '../../../machine/source/source.ts';
import type { SeenRecords } from '../../shared/repeats.ts';
import { readSmallFile } from '../../shared/small-file.ts';
import type { Opening } from './opening.ts';

export interface GeminiState {
  cwd?: string;
  /** The whole id of the session that spawned this one. */
  parent?: string;
  isSubagent: boolean;
  /** The home that the session says it was written in. */
  writtenIn?: string;
  opening: Opening;
  /** The latest replies, since each is written several times as it grows. */
  replies: SeenReply[];
  seen: SeenRecords;
  /** The last reply was empty. Older versions write it so, and add its calls only once they are over. */
  hidesCalls: boolean;
  /** A compression is writing again the messages that it keeps. */
  isReplaying: boolean;
  /** The message that marks the latest compression. */
  compressionId?: string;
}

export interface SeenReply {
  id: string;
  hasTokens: boolean;
  /** For each call so far, whether its result has been read. */
  settled: boolean[];
}

const TRANSCRIPT = /^(?<project>.*)\/chats\/(?:(?<parent>[^/]+)\/)?[^/]+$/;

/** The folder in which Gemini keeps all that belongs to the transcript's project. */
export function projectFolderOf(path: string): string {
  return TRANSCRIPT.exec(path)?.groups?.project ?? posix.dirname(path);
}

export function rootFileOf(path: string): string {
  return `${projectFolderOf(path)}/.project_root`;
}

export async function openTranscript({ path }: { path: string }, source: Source): Promise<GeminiState> {
  const cwd = (await readSmallFile(source, rootFileOf(path)))?.trim() || undefined;
  const parent = TRANSCRIPT.exec(path)?.groups?.parent;
  return {
    cwd,
    parent,
    isSubagent: parent !== undefined,
    opening: {},
    replies: [],
    seen: { hashes: [] },
    hidesCalls: false,
    isReplaying: false,
  };
}
