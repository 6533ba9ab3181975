import type { ReactElement } from 'react';
import { badge, type DisplayState } from '../src/view/display-state.ts';
import { span, type Line } from '../src/view/line.ts';
import { sum } from '../src/view/window.ts';
import { wrap } from '../src/view/wrap.ts';
import { HELP_TOPICS, type KeyBinding } from './key-binding.ts';
import { Cells } from './layout.tsx';
import type { Page } from './ui-state.ts';

/** One row of a column: a key or a state, and a line of what it means. */
type HelpLine = [term: Line, meaning: Line];

const TERM_WIDTH = 12;
const MIN_COLUMN_WIDTH = 57;
const COLUMN_GAP = 3;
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

export function helpPage(bindings: readonly KeyBinding[]): Page {
  return { title: HELP_TITLE, scroll: 0, rows: (width) => helpRows(bindings, width) };
}

/** The keys by topic and then the states, in as many columns as there is room for. */
function helpRows(bindings: readonly KeyBinding[], width: number): ReactElement[] {
  const count = Math.max(1, Math.floor((width + COLUMN_GAP) / (MIN_COLUMN_WIDTH + COLUMN_GAP)));
  const textWidth = Math.max(1, Math.floor((width + COLUMN_GAP) / count) - COLUMN_GAP - TERM_WIDTH);
  const entry = (term: Line, text: string): HelpLine[] =>
    wrap(text, textWidth).map((line, row) => [row === 0 ? term : [], line]);
  const group = (title: string, lines: HelpLine[]): HelpLine[] => [[[span(title, 'strong')], []], ...lines, [[], []]];
  const keysOf = (topic: string): HelpLine[] =>
    bindings.flatMap(({ keys, help }) => (help?.[0] === topic ? entry([span(keyNames(keys), 'code')], help[1]) : []));
  const states = Object.entries(MEANINGS).flatMap(([word, text]) => entry([badge(word as DisplayState, word)], text));
  const groups = [...HELP_TOPICS.map((topic) => group(topic, keysOf(topic))), group('States', states)];

  // A group goes whole into the column in which its middle would fall.
  const lengths = groups.map(({ length }) => length);
  const columnOf = (at: number): number =>
    Math.floor((count * (sum(lengths.slice(0, at)) + (lengths[at] ?? 0) / 2)) / sum(lengths));
  const columns = Array.from({ length: count }, (_, column) =>
    groups.filter((_lines, at) => columnOf(at) === column).flat(),
  );
  const height = Math.max(...columns.map(({ length }) => length)) - 1;
  return Array.from({ length: height }, (_, row) => (
    <HelpRow key={row} lines={columns.map((column) => column[row] ?? [[], []])} textWidth={textWidth} />
  ));
}

function HelpRow({ lines, textWidth }: { lines: readonly HelpLine[]; textWidth: number }): ReactElement {
  const cells = lines.flatMap(([term, meaning], column) => [
    { line: term, width: TERM_WIDTH, gap: column > 0 ? COLUMN_GAP : 0 },
    { line: meaning, width: textWidth },
  ]);
  return <Cells cells={cells} />;
}

const keyNames = (keys: readonly string[]): string =>
  keys.length > 2 ? `${keys[0]} to ${keys.at(-1)}` : keys.join(' ');
