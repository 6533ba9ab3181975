/** Enough of an id for `show`. Only a random UUID is cut: ids that begin with a time or a date share their first characters. */
export function shortId(id: string): string {
  return /^[\da-f]{8}-[\da-f]{4}-4/.test(id) ? id.slice(0, 8) : id;
}
