import { fileStore } from '../../store/files.ts';
import { isObject } from '../../store/json.ts';
import type { Adapter } from '../adapter.ts';
import { observeWith } from '../liveness/index.ts';
import { activity } from './activity.ts';
import { claims, program } from './claims.ts';
import { dialogs } from './dialogs.ts';
import { sideFacts } from './facts.ts';
import { type ClineState, open, read } from './records.ts';
import { home, identify } from './store.ts';

export const cline: Adapter<ClineState> = {
  vendor: 'cline',
  homeVariable: 'CLINE_DATA_DIR',
  home,
  folders: ['sessions'],
  store: fileStore(identify),
  recognises: (record) => isObject(record.origin) && typeof record.agent === 'string' && Array.isArray(record.messages),
  open,
  read,
  sideFacts,
  observe: observeWith({ program, claims, activity, dialogs }),
  resume: (id) => ['cline', '--id', id, '-i'],
  demo: async () => (await import('./demo.ts')).demo,
};
