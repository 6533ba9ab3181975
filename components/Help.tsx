import { badge, type DisplayState } from '../src/view/display-state.ts';
import type { Passage } from '../src/view/wrap.ts';
import { textPage } from './Pager.tsx';
import type { Page } from './ui-state.ts';

export const HELP_TITLE = 'Keys and states';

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

export function helpPage(bindings: readonly { keys: readonly string[]; help?: string }[]): Page {
  const passages: Passage[] = [
    ...bindings.flatMap(({ keys, help }) => (help ? { label: keys.join(' '), text: help } : [])),
    { text: '' },
    ...Object.entries(MEANINGS).map(([word, text]) => ({ label: badge(word as DisplayState, word).text, text })),
  ];
  return { ...textPage(HELP_TITLE, passages), copy: undefined };
}
