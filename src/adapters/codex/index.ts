import { fileStore } from '../../store/files.ts';
import type { Adapter } from '../adapter.ts';
import { LINES_WITHOUT_USAGE, LINES_WITHOUT_WORDS } from './records/bulk.ts';
import { observeWith } from '../liveness/index.ts';
import { activity } from './activity.ts';
import { claims, SESSION_OPTION } from './claims.ts';
import { dialogs, suspectDialog } from './dialogs.ts';
import { sideFacts } from './facts.ts';
import { HOOK_EVENTS } from './hooks.ts';
import { program } from './program.ts';
import { homeOf, identify, LOCKS, RULES } from './store.ts';
import { skips, opensRollout, read } from './records/index.ts';
import { plainUsage } from './records/plain-usage.ts';
import { openRollout, type Rollout } from './records/state.ts';

export const codex: Adapter<Rollout> = {
  vendor: 'codex',
  homeVariable: 'CODEX_HOME',
  home: homeOf,
  macHomes: ['Library/Developer/Xcode/CodingAssistant/codex'],
  folders: ['sessions', 'archived_sessions', LOCKS, RULES],
  store: fileStore(identify),
  recognises: opensRollout,
  open: openRollout,
  read,
  skips,
  linesWithoutWords: LINES_WITHOUT_WORDS,
  linesWithoutUsage: LINES_WITHOUT_USAGE,
  plainUsage,
  urgentRecords: /"type":"(task_|turn_|error)|request_(user_input|permissions)|_permissions\\*"?:|apply_patch/,
  sideFacts,
  observe: observeWith({ program, claims, activity, dialogs, suspectDialog }),
  paneOptions: [SESSION_OPTION],
  resume: (id) => ['codex', 'resume', id],
  headless: async () => (await import('./headless.ts')).headless,
  answering: async () => (await import('./answering/index.ts')).answering,
  demo: async () => (await import('./demo.ts')).demo,
  hooks: {
    file: 'hooks.json',
    events: HOOK_EVENTS,
    purpose: 'help where there is no tmux',
    notice: 'Codex will ask you to trust the hooks when it next starts. They do not run until you do.',
  },
};
