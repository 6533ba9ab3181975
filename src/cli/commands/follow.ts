import type { Row } from '../../session/row-schema.ts';
import type { Context } from '../context.ts';
import { whileWatching } from '../watching.ts';

/** A reader that keeps the latest line of each session must not be left with a wait that has gone. */
const NO_LONGER_LISTED = {
  state: 'done',
  needs: null,
  request: null,
  request_id: null,
  concerns: [],
  certain: true,
  evidence: 'It is no longer listed.',
} satisfies Partial<Row>;

export function follow(context: Context): Promise<number> {
  return whileWatching(context, async ({ feed, until }) => {
    for await (const { changed, removed } of feed.changes(until)) {
      const unfinished = removed.filter(({ row }) => row.state !== 'done');
      const lines = [
        ...unfinished.map(({ row }) => JSON.stringify({ ...row, ...NO_LONGER_LISTED })),
        ...changed.map(({ json }) => json),
      ];
      await context.print(lines.map((line) => `${line}\n`).join(''));
    }
  });
}
