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
  crashed: 'its process ended in mid-turn',
  looping: 'the same failure, or the same reads, keep coming back',
  stalled: 'it is active, but has long written nothing and runs no command',
  overlap: 'another open session has lately changed the same file',
  new: 'its turn has finished, and you have not looked yet',
  active: 'it is thinking, running a tool, or waiting on a subagent',
  snoozed: 'you have put off what it needs',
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
