// The parts of a request that a channel gives in full, and that the vendors' channels give alike.
import type { Question } from '../../session/events.ts';
import { asObjects, asText, type Json } from '../../store/json.ts';

/** From a list of `{question, multiSelect, options: [{label, description}]}`. */
export function questionsAsked(questions: readonly Json[]): Question[] {
  return questions.map((question) => {
    const options = asObjects(question.options);
    return {
      text: asText(question.question) ?? '',
      options: options.map(({ label }) => asText(label) ?? ''),
      descriptions: options.map(({ description }) => asText(description) ?? ''),
      multiple: question.multiSelect === true,
      secret: question.isSecret === true,
    };
  });
}

/** One `name: value` for each field that is set. */
export function detailLines(fields: readonly (readonly [string, unknown])[]): string[] {
  return fields
    .filter(([, value]) => value !== undefined && value !== null && value !== false)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
}
