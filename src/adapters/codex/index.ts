import type { Adapter } from '../adapter.ts';
import { HOOK_EVENTS } from './live/hooked.ts';
import { observe } from './live/observe.ts';
import { SESSION_OPTION } from './live/terminals.ts';
import { homeOf, identify, LOCKS, RULES } from './store.ts';
import { skips, opensRollout, read } from './records/index.ts';
import { openRollout, type Rollout } from './records/state.ts';

export const codex: Adapter<Rollout> = {
  vendor: 'codex',
  homeVariable: 'CODEX_HOME',
  home: homeOf,
  folders: ['sessions', 'archived_sessions', LOCKS, RULES],
  identify,
  recognises: opensRollout,
  open: openRollout,
  read,
  skips,
  observe,
  paneOptions: [SESSION_OPTION],
  resume: (id) => ['codex', 'resume', id],
  headless: async () => (await import('./headless.ts')).headless,
  demo: async () => (await import('./demo.ts')).demo,
  hooks: {
    file: 'hooks.json',
    events: HOOK_EVENTS,
    notice: 'Codex will ask you to trust the hooks when it next starts. They do not run until you do.',
  },
};
