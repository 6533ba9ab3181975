import { asObjects, asText } from '../../../transcript/json.ts';

/** Content is a string, or a list of parts of which some are text. */
export function textParts(content: unknown): string[] {
  return typeof content === 'string' ? [content] : asObjects(content).flatMap((part) => asText(part.text) ?? []);
}

export function textOf(content: unknown): string {
  return textParts(content).join('\n');
}

/** Stands for a text of any length in a comparison. */
export function fingerprint(text: string): string {
  // A copy, since a slice would keep the whole text alive.
  return text.length <= 200 ? text : structuredClone(`${text.slice(0, 100)}${text.length}${text.slice(-100)}`);
}

/** What agents tell each other is encrypted, unless the provider cannot do that. */
export function legible(text: string | undefined): string | undefined {
  return text?.startsWith('gAAAA') ? undefined : text;
}
