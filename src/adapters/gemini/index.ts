import type { Adapter, TranscriptName } from '../adapter.ts';
import { homeOf } from './agents.ts';
import { observe } from './observe.ts';
import { skips, read } from './records/index.ts';
import { type GeminiState, openTranscript } from './records/state.ts';

/** A session's file is named for only this much of its id. */
const SHORT_ID = 8;
const SESSION = /^tmp\/[^/]+\/chats\/session-[\dT-]{16}-(?:\d+-(?=.{8}\.))?([^/]+)\.json(l?)$/;
const SUBAGENT = /^tmp\/[^/]+\/chats\/([^/]+)\/([^/]+)\.json(l?)$/;

function identify(path: string): TranscriptName | undefined {
  const [, id, lines] = SESSION.exec(path) ?? [];
  if (id !== undefined) return { id, rewritten: !lines };
  const [, parent, child, childLines] = SUBAGENT.exec(path) ?? [];
  return child === undefined ? undefined : { id: child, parent: parent?.slice(0, SHORT_ID), rewritten: !childLines };
}

export const gemini: Adapter<GeminiState> = {
  vendor: 'gemini',
  homeVariable: 'GEMINI_CLI_HOME',
  home: homeOf,
  folders: ['tmp'],
  identify,
  recognises: (record) => typeof record.sessionId === 'string' && typeof record.projectHash === 'string',
  open: openTranscript,
  read,
  skips,
  observe,
  resume: (id) => ['gemini', '--resume', id],
  demo: async () => (await import('./demo.ts')).demo,
};
