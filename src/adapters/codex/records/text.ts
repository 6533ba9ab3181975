/** Stands for a text of any length in a comparison. */
export function fingerprint(text: string): string {
  // A copy, since a slice would keep the whole text alive.
  return text.length <= 200 ? text : structuredClone(`${text.slice(0, 100)}${text.length}${text.slice(-100)}`);
}

/** What agents tell each other is encrypted, unless the provider cannot do that. */
export function legible(text: string | undefined): string | undefined {
  return text?.startsWith('gAAAA') ? undefined : text;
}
