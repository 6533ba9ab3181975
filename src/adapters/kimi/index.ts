import { fileStore } from '../../store/files.ts';
import type { Adapter } from '../adapter.ts';
import { observeWith } from '../liveness/index.ts';
import { activity } from './activity.ts';
import { claims, program } from './claims.ts';
import { dialogs } from './dialogs.ts';
import { sideFacts } from './facts.ts';
import { type KimiState, open, read, skips } from './records.ts';
import { home, identify } from './store.ts';

export const kimi: Adapter<KimiState> = {
  vendor: 'kimi',
  homeVariable: 'KIMI_CODE_HOME',
  home,
  folders: ['sessions'],
  store: fileStore(identify),
  recognises: (record) => record.type === 'metadata' && typeof record.protocol_version === 'string',
  open,
  read,
  skips,
  sideFacts,
  observe: observeWith({ program, claims, activity, dialogs }),
  resume: (id) => ['kimi', '--session', `session_${id}`],
  demo: async () => (await import('./demo.ts')).demo,
};
