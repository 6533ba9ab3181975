import { type DialogRules, meaningOf } from '../liveness/index.ts';

export const dialogs: DialogRules = {
  startup: (screen) => meaningOf(screen, [[/Trust this folder\?/, 'trust this folder']]),
};
