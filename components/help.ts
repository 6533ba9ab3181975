import { badge } from '../src/view/badge.ts';
import type { KeyHint } from '../src/view/footer.ts';
import type { Frame } from '../src/view/frame.ts';
import type { Screen } from '../src/view/screen.ts';
import type { DisplayState } from '../src/view/display-state.ts';
import type { Page } from './ui-state.ts';
import { keymap } from './keymap.ts';

const MEANINGS: Record<DisplayState, string> = {
  approve: 'it waits for you to allow something',
  answer: 'it waits for an answer',
  plan: 'it waits for you to approve a plan',
  maybe: 'a call has stayed open, and nothing shows whether it runs or waits',
  error: 'its turn ended on an error or a usage limit',
  new: 'its turn has finished, and you have not looked yet',
  active: 'it is thinking, running a tool, or waiting on a subagent',
  idle: 'no turn is running, and it is still open',
  done: 'it has exited',
  unknown: 'its host is not answering',
};

export const HELP: Page = {
  title: 'Keys and states',
  scroll: 0,
  passages: [
    ...keymap.flatMap(({ keys, help }) => (help ? { label: keys.join(' '), text: help } : [])),
    { text: '' },
    ...(Object.keys(MEANINGS) as DisplayState[]).map((word) => ({
      label: badge(word, word).text,
      text: MEANINGS[word],
    })),
  ],
};

const WHILE_TYPING: KeyHint[] = [
  { key: 'enter', label: 'keep', short: 'keep' },
  { key: 'esc', label: 'clear', short: 'clear' },
];

export function hintsFor(screen: Screen, frame: Frame): KeyHint[] {
  if (frame.ui.typing) return WHILE_TYPING;
  return keymap.flatMap((binding) => {
    const hint = binding.in.includes(screen.mode) && binding.hint?.(screen, frame);
    return hint ? { key: binding.keys[0] ?? '', ...hint } : [];
  });
}
