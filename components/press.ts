import type { Key } from 'ink';
import { oneLine } from '../src/text/clean.ts';
import { actions, type Controls } from './actions.ts';
import { actionFor } from './keymap.ts';
import { changeDrillIn } from './navigate.ts';
import type { DashboardStore } from './store.ts';

const NAMED: readonly [keyof Key, string][] = [
  ['upArrow', 'up'],
  ['downArrow', 'down'],
  ['pageUp', 'pgup'],
  ['pageDown', 'pgdn'],
  ['home', 'home'],
  ['end', 'end'],
  ['return', 'enter'],
  ['escape', 'esc'],
  ['backspace', 'backspace'],
];
const CHARACTERS: Partial<Record<string, string>> = {
  '\r': 'enter',
  '\n': 'enter',
  '\t': 'tab',
  ' ': 'space',
  '\x15': 'ctrl-u',
  '\x1a': 'ctrl-z',
};
const MAX_QUERY_LENGTH = 200;

/** The keys in one input. Keys typed quickly arrive together, and Esc then looks like Alt held with the next. */
export function keysIn(input: string, key: Key): string[] {
  const named = key.tab ? `${key.shift ? 'shift-' : ''}tab` : NAMED.find(([flag]) => key[flag])?.[1];
  const typed = key.ctrl ? [`ctrl-${input}`] : Array.from(input, (character) => CHARACTERS[character] ?? character);
  return [...(key.meta ? ['esc'] : []), ...(named ? [named] : typed)];
}

export function press(store: DashboardStore, controls: Controls, key: string): void {
  const hadNotice = store.ui.notice !== undefined;
  store.steady();
  if (store.ui.typing && edit(store, key)) return;
  const action = actionFor(key, store.screen.mode);
  if (action)
    Promise.resolve(actions[action](store, controls, key)).catch((error: Error) => store.showMessage(error.message));
  else if (hadNotice) store.update({});
}

/** Pasted text can only go into the search: as keys it would do what nobody meant. */
export function paste(store: DashboardStore, text: string): void {
  if (store.ui.typing) search(store, queryOf(store) + oneLine(text));
}

/** Whether the search took the key. */
function edit(store: DashboardStore, key: string): boolean {
  const query = queryOf(store);
  if (key === 'enter' || key === 'esc') store.update({ typing: false });
  if (key === 'esc' || key === 'ctrl-u') search(store, '');
  else if (key === 'backspace') search(store, query.replace(/.$/u, ''));
  else if (key === 'space') search(store, `${query} `);
  else if (/^\P{Cc}$/u.test(key)) search(store, query + key);
  else return key === 'enter';
  return true;
}

const queryOf = ({ ui }: DashboardStore): string => ui.drillIns.at(-1)?.find ?? ui.find;

function search(store: DashboardStore, query: string): void {
  const find = query.slice(0, MAX_QUERY_LENGTH);
  if (store.ui.drillIns.length > 0) changeDrillIn(store, { find, section: 'timeline' });
  else store.update({ find, selectedAt: 0 });
}
