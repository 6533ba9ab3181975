import { fileStore } from '../../store/files.ts';
import { asObject } from '../../store/json.ts';
import type { Adapter } from '../adapter.ts';
import { observeWith } from '../liveness/index.ts';
import { activity } from './activity.ts';
import { claims, program } from './claims.ts';
import { dialogs } from './dialogs.ts';
import { sideFacts } from './facts.ts';
import { open, type QwenState, read } from './records.ts';
import { home, identify } from './store.ts';

export const qwen: Adapter<QwenState> = {
  vendor: 'qwen',
  homeVariable: 'QWEN_HOME',
  home,
  movedTo: (env) => env.QWEN_RUNTIME_DIR && `${env.QWEN_RUNTIME_DIR}/projects`,
  folders: ['projects', 'sessions'],
  store: fileStore(identify),
  recognises: (record) =>
    typeof record.sessionId === 'string' &&
    (Array.isArray(asObject(record.message).parts) || 'systemPayload' in record),
  open,
  read,
  sideFacts,
  observe: observeWith({ program, claims, activity, dialogs }),
  resume: (id) => ['qwen', '--resume', id],
  demo: async () => (await import('./demo.ts')).demo,
};
