import { asObjects, asText } from '../../store/json.ts';

/** The texts of a message or a result, whose content is one string or a list of parts. */
export function textsOf(content: unknown): string[] {
  return typeof content === 'string' ? [content] : asObjects(content).flatMap((part) => asText(part.text) ?? []);
}

export function textOf(content: unknown): string {
  return textsOf(content).join('\n');
}

/** Models write the same id now as a number and now as a string. */
export function idOf(value: unknown): string | undefined {
  return typeof value === 'number' ? String(value) : asText(value);
}
