// Tells what a person typed from the rest of what Claude Code files as the user's.
import { typedWords } from '../../shared/typed.ts';

/** Whole messages that Claude Code writes. Older versions do not mark them `isMeta`, and some go on after their tag. */
const INJECTED = new RegExp(
  `^(${[
    String.raw`<(command-name|local-command-\w+|bash-(input|stdout|stderr)|(task|agent|bash)-notification)[\s>]`,
    String.raw`<(teammate|cross-session|agent)-message[\s>]|<(fork-boilerplate|scheduled-task|channel)[\s>]`,
    'Caveat: The messages below were generated',
    'This session is being continued from a previous',
    String.raw`(Stop|SubagentStop|TeammateIdle|TaskCompleted) hook feedback:`,
    'Base directory for this skill: ',
    'Another Claude session sent a message',
    'Unknown (skill|slash command): ',
    String.raw`\[Image: (source|original)[^\n]*\]$`,
  ].join('|')})`,
);
/** A command that prompts the model opens with its message; one that runs locally, with its name. `/goal` does both. */
const PROMPTING_COMMAND = /^<command-message>|^<command-name>\/goal<[^]*<command-args>(?!clear<|<)/;
const PASTE_MARK = /<\/?pasted_content[^<>]*>\n?/g;

/** `undefined` where none of it was typed. */
export function typedText(texts: readonly string[]): string | undefined {
  const parts = texts.map((text) => (INJECTED.test(text) ? text : typedWords(text))).filter(Boolean);
  const command = parts.find((part) => PROMPTING_COMMAND.test(part));
  if (command) return `${inTag('command-name', command)} ${inTag('command-args', command)}`.trim() || undefined;
  const words = parts.filter((part) => !INJECTED.test(part)).join('\n');
  return words.replace(PASTE_MARK, '').trim() || undefined;
}

function inTag(tag: string, text: string): string {
  return text.split(`<${tag}>`, 2)[1]?.split(`</${tag}>`, 1)[0] ?? '';
}
