/** A record's kind and an agent's version come from the transcript, so only what looks like a name is repeated. */
export function asName(text: string): string {
  return /^[\w.:/+-]{1,60}$/.test(text) ? text : '(unnamed)';
}

/** The user's name stays out of the report where it can. */
export function withTilde(text: string, home: string | undefined): string {
  return home && home !== '/' ? text.replaceAll(`${home}/`, '~/') : text;
}
