import { InvalidArgumentError, Option } from 'commander';
import type { Choice } from '../session/reply.ts';

export function answerFlags(): Option[] {
  return [
    new Option('--request <id>', "the row's request_id").makeOptionMandatory(),
    new Option('--allow', 'allow it, this once'),
    new Option('--deny', 'deny it; the agent goes on'),
    new Option('--reason <text>', 'with --deny, tell the agent why'),
    choiceFlag('--option <number>', 'answer a question with this option, counting from 1; 1,3 picks two', parseOptions),
    choiceFlag('--text <text>', 'answer a question in your own words', (text) => ({ text })),
  ];
}

/** Several questions are answered in turn, each by either flag, so both flags add to one list. */
function choiceFlag(flags: string, description: string, parse: (text: string) => Choice): Option {
  const option = new Option(flags, description).argParser((text, before?: Choice[]) => [
    ...(before ?? []),
    parse(text),
  ]);
  return Object.assign(option, { attributeName: () => 'choices' });
}

function parseOptions(text: string): Choice {
  const numbers = text.split(',').map((word) => word.trim());
  if (numbers.every((word) => /^[1-9]\d{0,5}$/.test(word))) return { options: numbers.map(Number) };
  throw new InvalidArgumentError('Expected a number from 1, or several such as 1,3.');
}
