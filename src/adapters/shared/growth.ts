import type { Tokens } from '../../session/events.ts';

/** For counts that are reported again as they grow: raises `counted` to `latest`, and returns the difference. */
export function grow(counted: Tokens, latest: Tokens): Tokens | undefined {
  let growth: Tokens | undefined;
  for (const kind of Object.keys(latest) as (keyof Tokens)[]) {
    const more = (latest[kind] ?? 0) - (counted[kind] ?? 0);
    if (more <= 0) continue;
    (growth ??= {})[kind] = more;
    counted[kind] = latest[kind];
  }
  return growth;
}

/** `undefined`, not zero, where none of the counts was recorded. */
export function sumOf(...counts: (number | undefined)[]): number | undefined {
  let sum: number | undefined;
  for (const count of counts) if (count !== undefined) sum = (sum ?? 0) + count;
  return sum;
}
