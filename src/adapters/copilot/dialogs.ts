import type { DialogRules } from '../liveness/index.ts';

export const dialogs: DialogRules = {
  startup: (screen) =>
    /trust the files in this folder\?[^]*to navigate/.test(screen) ? 'trust this folder' : undefined,
  followClaim: true,
};
