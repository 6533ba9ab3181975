import type { Adapter } from '../adapter.ts';
import { identify } from './names.ts';
import { isNeedless, opensRollout, readRecord } from './rollout/read.ts';
import { openRollout, type Rollout } from './rollout/state.ts';

export const codex: Adapter<Rollout> = {
  vendor: 'codex',
  homeVariable: 'CODEX_HOME',
  home: ({ home, env }) => env.CODEX_HOME || `${home}/.codex`,
  folders: ['sessions', 'archived_sessions', 'thread-writer-locks'],
  identify,
  recognises: opensRollout,
  open: openRollout,
  read: readRecord,
  skips: isNeedless,
  observe: async () => ({ sessions: new Map(), others: { holder: 'unknown', because: 'no process can be seen' } }),
  resume: (id) => ['codex', 'resume', id],
};
