import { databaseFiles, databaseStore } from '../../store/sqlite/store.ts';
import type { Adapter } from '../adapter.ts';
import { observeWith } from '../liveness/index.ts';
import { activity } from './activity.ts';
import { claims, program } from './claims.ts';
import { type GooseState, read } from './records/index.ts';
import { home, layout } from './store.ts';

export const goose: Adapter<GooseState> = {
  vendor: 'goose',
  homeVariable: 'GOOSE_PATH_ROOT',
  home,
  folders: databaseFiles(layout),
  store: databaseStore(layout),
  recognises: () => false,
  open: () => ({ counted: {} }),
  read,
  observe: observeWith({ program, claims, activity, dialogs: { startup: () => undefined } }),
  resume: (id) => ['goose', 'session', '--resume', '--session-id', id],
};
