import { fileStore } from '../../store/files.ts';
import { isObject } from '../../store/json.ts';
import type { Adapter } from '../adapter.ts';
import { observeWith } from '../liveness/index.ts';
import { activity } from './activity.ts';
import { claims, program } from './claims.ts';
import { dialogs } from './dialogs.ts';
import { sideFacts } from './facts.ts';
import { read, skips } from './records/index.ts';
import { startState, type CopilotState } from './records/state.ts';
import { home, identify } from './store.ts';

export const copilot: Adapter<CopilotState> = {
  vendor: 'copilot',
  homeVariable: 'COPILOT_HOME',
  home,
  folders: ['session-state'],
  store: fileStore(identify),
  recognises: (record) => record.type === 'session.start' && isObject(record.data),
  open: startState,
  read,
  skips,
  sideFacts,
  observe: observeWith({ program, claims, activity, dialogs }),
  resume: (id) => ['copilot', `--resume=${id}`],
  demo: async () => (await import('./demo.ts')).demo,
};
