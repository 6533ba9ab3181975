import { fileStore } from '../../store/files.ts';
import type { Adapter } from '../adapter.ts';
import { observeWith } from '../liveness/index.ts';
import { activity } from './activity.ts';
import { claims, program } from './claims.ts';
import { dialogs } from './dialogs.ts';
import { sideFacts } from './facts.ts';
import { type PiState, read } from './records.ts';
import { home, identify } from './store.ts';

export const pi: Adapter<PiState> = {
  vendor: 'pi',
  homeVariable: 'PI_CODING_AGENT_DIR',
  home,
  movedTo: (env) => env.PI_CODING_AGENT_SESSION_DIR,
  folders: ['sessions'],
  store: fileStore(identify),
  recognises: (record) => record.type === 'session' && typeof record.id === 'string' && typeof record.cwd === 'string',
  open: () => ({ seen: { hashes: [] } }),
  read,
  sideFacts,
  observe: observeWith({ program, claims, activity, dialogs }),
  resume: (id) => ['pi', '--session', id],
  demo: async () => (await import('./demo.ts')).demo,
};
