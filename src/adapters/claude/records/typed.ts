// Tells what a person typed from the rest of what Claude Code files as the user's.

const INJECTED_TAGS = [
  'bash-(input|stdout|stderr)',
  'command-name',
  'local-command-\\w+',
  '(task|agent|bash)-notification',
  '(teammate|cross-session)-message',
  'user-(memory-input|prompt-submit-hook)',
  'session-start-hook',
  'tick',
];
const INJECTED = new RegExp(
  `^(<(${INJECTED_TAGS.join('|')})[\\s>]|Caveat: The messages below were generated|This session is being continued from a previous)`,
);
/** Context that is put before the words, in the same message. */
const PREAMBLE = /^(\s*<(system-reminder|ide_\w+)>[^]*?<\/\2>)+/;
/** A command that prompts the model opens with its message; one that runs locally, with its name. `/goal` does both. */
const PROMPTING_COMMAND = /^<command-message>|^<command-name>\/goal<[^]*<command-args>(?!clear<|<)/;
const PASTE_MARK = /<\/?pasted_content[^<>]*>\n?/g;

/** `undefined` where none of it was typed. */
export function typedText(texts: readonly string[]): string | undefined {
  const parts = texts.map((text) => text.replace(PREAMBLE, '').trim()).filter(Boolean);
  const command = parts.find((part) => PROMPTING_COMMAND.test(part));
  if (command) return `${inTag('command-name', command)} ${inTag('command-args', command)}`.trim() || undefined;
  const words = parts.filter((part) => !INJECTED.test(part)).join('\n');
  return words.replace(PASTE_MARK, '').trim() || undefined;
}

function inTag(tag: string, text: string): string {
  return text.split(`<${tag}>`, 2)[1]?.split(`</${tag}>`, 1)[0] ?? '';
}
