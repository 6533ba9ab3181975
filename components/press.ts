import type { Key } from 'ink';
import { clean, oneLine } from '../src/text/clean.ts';
import { bindingFor } from './keymap.ts';
import type { DashboardStore } from './store.ts';
import type { PromptState } from './ui-state.ts';
import type { Controls } from './use-controls.ts';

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

/** The keys in one input. Keys typed quickly arrive together, and Esc then looks like Alt held with the next. */
export function keysIn(input: string, key: Key): string[] {
  const named = key.tab ? `${key.shift ? 'shift-' : ''}tab` : NAMED.find(([flag]) => key[flag])?.[1];
  const typed = key.ctrl ? [`ctrl-${input}`] : Array.from(input, (character) => CHARACTERS[character] ?? character);
  return [...(key.meta ? ['esc'] : []), ...(named ? [named] : typed)];
}

export function press(store: DashboardStore, controls: Controls, key: string): void {
  const { message, prompt } = store.ui;
  const report = (done: void | Promise<void>): void =>
    void done?.catch((error: Error) => store.showMessage(error.message));
  store.holdRows();
  store.answering.exposure.noteHidden(false, store.services.now());
  store.answering.rhythm.note(key, store.services.now());
  // If this closed the prompt, the words that follow a stray Enter would be taken for keys.
  if (key === 'enter' && prompt?.needsText && !prompt.text.trim()) return;
  if (prompt && (key === 'enter' || key === 'esc')) {
    store.update({ prompt: undefined });
    return report((key === 'enter' ? prompt.onSubmit : prompt.onCancel)?.(prompt.text));
  }
  const text = prompt && edited(prompt.text, key);
  if (prompt && text !== undefined) return setText(store, prompt, text);
  const binding = !prompt || prompt.passesKeys || key === 'ctrl-c' ? bindingFor(key, store.screen) : undefined;
  if (binding) report(binding.run(store, controls, key));
  else if (message) store.update({});
}

/** Pasted text goes only into a prompt: taken as keys, it would do what nobody meant. */
export function paste(store: DashboardStore, text: string): void {
  const { prompt } = store.ui;
  if (prompt)
    setText(store, prompt, prompt.text + (prompt.keepsLines ? clean(text.replace(/\r\n?/g, '\n')) : oneLine(text)));
}

/** Undefined for a key that does not edit. */
function edited(text: string, key: string): string | undefined {
  if (key === 'ctrl-u') return '';
  if (key === 'backspace') return text.replace(/.$/su, '');
  if (key === 'space') return `${text} `;
  return /^\P{Cc}$/u.test(key) ? text + key : undefined;
}

function setText(store: DashboardStore, prompt: PromptState, typed: string): void {
  const text = typed.slice(0, prompt.maxLength);
  store.update({ prompt: { ...prompt, text } });
  prompt.onChange?.(text);
}
