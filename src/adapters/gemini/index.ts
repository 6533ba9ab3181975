import type { Adapter, TranscriptName } from '../adapter.ts';
import { observeWith } from '../liveness/index.ts';
import { activity } from './activity.ts';
import { claims, program } from './claims.ts';
import { dialogs, suspectDialog } from './dialogs.ts';
import { sideFacts } from './facts.ts';
import { read, skips } from './records/index.ts';
import { type GeminiState, openTranscript } from './records/state.ts';
import { home, SHORT_ID_LENGTH } from './store.ts';

const SESSION = /^tmp\/[^/]+\/chats\/session-[\dT-]{16}-(?:\d+-(?=.{8}\.))?([^/]+)\.json(l?)$/;
const SUBAGENT = /^tmp\/[^/]+\/chats\/([^/]+)\/([^/]+)\.json(l?)$/;

function identify(path: string): TranscriptName | undefined {
  const [, id, lines] = SESSION.exec(path) ?? [];
  if (id !== undefined) return { id, rewritten: !lines };
  const [, parent, child, childLines] = SUBAGENT.exec(path) ?? [];
  return child === undefined
    ? undefined
    : { id: child, parent: parent?.slice(0, SHORT_ID_LENGTH), rewritten: !childLines };
}

export const gemini: Adapter<GeminiState> = {
  vendor: 'gemini',
  homeVariable: 'GEMINI_CLI_HOME',
  home,
  folders: ['tmp'],
  identify,
  recognises: (record) => typeof record.sessionId === 'string' && typeof record.projectHash === 'string',
  open: openTranscript,
  read,
  skips,
  sideFacts,
  observe: observeWith({ program, claims, activity, dialogs, suspectDialog }),
  resume: (id) => ['gemini', '--resume', id],
  demo: async () => (await import('./demo.ts')).demo,
};
