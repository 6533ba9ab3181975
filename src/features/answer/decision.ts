// Checks what a person gave against what was asked, before anything is sent.
import { Refusal } from '../../adapters/answering.ts';
import type { Question } from '../../session/events.ts';
import type { Choice, Decision, Reply } from '../../session/reply.ts';
import type { Request } from '../../session/verdict.ts';
import { counted } from '../../text/counts.ts';
import { codePointLabel } from '../../text/reveal.ts';

const MAX_TEXT_CHARS = 100_000;

export function decide({ action }: Request, reply: Reply): Decision {
  if (reply.type === 'deny')
    return { type: 'deny', reason: reply.reason?.trim() ? checkedText(reply.reason) : undefined };
  if (action?.type !== 'question') {
    if (reply.type === 'allow') return reply;
    throw new Refusal('that request is not a question: allow or deny it');
  }
  if (reply.type === 'allow') throw new Refusal('that request is a question: give an option or text');
  const { questions } = action;
  const choices = questions.length === 1 ? joinOptions(reply.choices) : reply.choices;
  if (choices.length !== questions.length)
    throw new Refusal(`it asks ${counted(questions.length, 'question')}: give one answer for each, in order`);
  return { type: 'answers', answers: questions.map((question, at) => answerTo(question, choices[at] as Choice)) };
}

/** With one question, `--option 1 --option 3` can only mean `--option 1,3`. */
function joinOptions(choices: readonly Choice[]): readonly Choice[] {
  return choices.every((choice) => 'options' in choice)
    ? [{ options: choices.flatMap(({ options }) => options) }]
    : choices;
}

function answerTo({ options, multiple }: Question, choice: Choice): string[] {
  if ('text' in choice) return [checkedText(choice.text)];
  const numbers = [...new Set(choice.options)];
  if (numbers.length === 0) throw new Refusal('no option was chosen');
  if (numbers.length > 1 && !multiple) throw new Refusal('that question takes only one option');
  return numbers.map((number) => {
    const label = options[number - 1];
    if (label === undefined)
      throw new Refusal(`there is no option ${number}: that question has ${counted(options.length, 'option')}`);
    return label;
  });
}

/** Text as a file or a paste gives it, made plain. A control character could end a paste early and act as a key. */
export function checkedText(given: string): string {
  const text = given
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    .trimEnd();
  if (text.trim() === '') throw new Refusal('the text is empty');
  if (text.length > MAX_TEXT_CHARS) throw new Refusal(`the text is over ${MAX_TEXT_CHARS} characters`);
  const [control] = /[^\P{Cc}\t\n]/u.exec(text) ?? [];
  if (control) throw new Refusal(`the text holds the control character ${codePointLabel(control)}`);
  return text;
}
