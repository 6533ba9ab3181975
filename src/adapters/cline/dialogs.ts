import { type DialogRules, meaningOf } from '../liveness/index.ts';

export const dialogs: DialogRules = {
  startup: (screen) => meaningOf(screen, [[/Welcome to Cline[^]*Sign in with/, 'sign in']]),
};
