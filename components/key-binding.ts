import type { Mode, ScreenPlan } from './screen.ts';
import type { DashboardStore } from './store.ts';
import type { KeyHint } from './ui-state.ts';
import type { Controls } from './use-controls.ts';

export const HELP_TOPICS = ['Answer', 'Move', 'The session', 'The queue', 'The list', 'fleetwatch'] as const;
type HelpTopic = (typeof HELP_TOPICS)[number];

export interface KeyBinding {
  keys: readonly string[];
  in: readonly Mode[];
  /** Where this is false, a later binding may have the key. */
  when?: (screen: ScreenPlan) => boolean;
  /** If it rejects, the footer shows the error. */
  run: (store: DashboardStore, controls: Controls, key: string) => void | Promise<void>;
  /** Its line in the help, and the heading that it stands under. */
  help?: readonly [topic: HelpTopic, text: string];
  /** Its words in the key line, while it is worth a place there. */
  hint?: (screen: ScreenPlan) => (Omit<KeyHint, 'key'> & { key?: string }) | false;
}
