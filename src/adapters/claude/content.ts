import { asList, asObject, asText } from '../../transcript/json.ts';

/** The texts of a message or a result, whose content is one string or a list of blocks. */
export function textsOf(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return asList(content).flatMap((block) => asText(asObject(block).text) ?? []);
}
