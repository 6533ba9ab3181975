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
const PASTE_MARK = /<\/?pasted_content[^<>]*>\n?/g;

/** `undefined` where none of it was typed. */
export function typedText(texts: readonly string[]): string | undefined {
  const parts = texts.map((text) => text.replace(PREAMBLE, '').trim()).filter(Boolean);
  const text = parts.filter((part) => !INJECTED.test(part)).join('\n');
  // A built-in command opens with its name; one that prompts the model, with its message.
  if (text.startsWith('<command-message>'))
    return `${inTag('command-name', text)} ${inTag('command-args', text)}`.trim() || undefined;
  return text.replace(PASTE_MARK, '').trim() || undefined;
}

function inTag(tag: string, text: string): string {
  return text.split(`<${tag}>`, 2)[1]?.split(`</${tag}>`, 1)[0] ?? '';
}
