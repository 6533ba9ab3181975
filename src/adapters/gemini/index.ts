import { fileStore } from '../../store/files.ts';
import type { Adapter } from '../adapter.ts';
import { observeWith } from '../liveness/index.ts';
import { activity } from './activity.ts';
import { claims, program } from './claims.ts';
import { dialogs, suspectDialog } from './dialogs.ts';
import { sideFacts } from './facts.ts';
import { read, skips } from './records/index.ts';
import { type GeminiState, openTranscript } from './records/state.ts';
import { home, identify, SANDBOXED_HOME } from './store.ts';

export const gemini: Adapter<GeminiState> = {
  vendor: 'gemini',
  homeVariable: 'GEMINI_CLI_HOME',
  home,
  macHomes: [SANDBOXED_HOME],
  folders: ['tmp'],
  store: fileStore(identify),
  recognises: (record) => typeof record.sessionId === 'string' && typeof record.projectHash === 'string',
  open: openTranscript,
  read,
  skips,
  sideFacts,
  observe: observeWith({ program, claims, activity, dialogs, suspectDialog }),
  resume: (id) => ['gemini', '--resume', id],
  demo: async () => (await import('./demo.ts')).demo,
};
