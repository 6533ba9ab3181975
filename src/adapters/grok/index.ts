import { fileStore } from '../../store/files.ts';
import type { Adapter } from '../adapter.ts';
import { observeWith } from '../liveness/index.ts';
import { activity } from './activity.ts';
import { claims, program } from './claims.ts';
import { dialogs, suspectDialog } from './dialogs.ts';
import { sideFacts } from './facts.ts';
import { read, skips, updateIn } from './records/index.ts';
import { type GrokState, openTranscript } from './records/state.ts';
import { home, identify } from './store.ts';

export const grok: Adapter<GrokState> = {
  vendor: 'grok',
  homeVariable: 'GROK_HOME',
  home,
  // Taking a prompt back is recorded only in the shared log.
  folders: ['sessions', 'logs/unified.jsonl'],
  store: fileStore(identify),
  recognises: (record) => typeof updateIn(record).sessionUpdate === 'string',
  open: openTranscript,
  read,
  subagentsOf: ({ spawned, absorbed }) =>
    [...new Set([...spawned, ...absorbed])].map((id) => [id, absorbed.includes(id)]),
  skips,
  sideFacts,
  observe: observeWith({ program, claims, activity, dialogs, suspectDialog }),
  resume: (id) => ['grok', '--resume', id],
  demo: async () => (await import('./demo.ts')).demo,
};
