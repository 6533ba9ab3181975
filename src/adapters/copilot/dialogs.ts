import { type DialogRules, meaningOf } from '../liveness/index.ts';

export const dialogs: DialogRules = {
  startup: (screen) =>
    meaningOf(screen, [[/Do you trust the files in this folder\?[^]*to navigate/, 'trust this folder']]),
  because: 'its pane asks whether to trust the folder',
  followClaim: true,
};
