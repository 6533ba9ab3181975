import type { DialogRules } from '../liveness/index.ts';

export const IS_WORKING = /^\W*(Working|Retrying)\b/m;
/** The footer of a Pi that has had no prompt. */
export const EMPTY_CONTEXT = /^0\.0%\/\d/m;
/** The line of keys at the foot of an extension's list, confirmation or input box. */
const KEY_HINTS = /enter (to )?(select|submit|confirm)\b.*\besc(ape)?\b.*cancel/i;

export const dialogs: DialogRules = {
  startup: (screen) => (dialogIn(screen)?.includes('Trust project folder?') ? 'trust this folder' : undefined),
};

/** A dialog takes the editor's place, between the last two rules. A reply that quotes one lies above them. */
export function dialogIn(screen: string): string | undefined {
  const box = screen.split(/^─{3,}.*$/m).at(-2);
  return box !== undefined && KEY_HINTS.test(box) ? box : undefined;
}
