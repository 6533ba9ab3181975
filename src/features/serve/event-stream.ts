import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { asArray, type Feed } from './feed.ts';

export interface StreamTimes {
  heartbeatMs: number;
  /** How long a client may leave an event untaken. */
  dropAfterMs: number;
}

/** Streams a snapshot and then changes until the client goes. The next event is made only once it has taken the last. */
export async function streamEvents(
  response: ServerResponse,
  feed: Feed,
  { heartbeatMs, dropAfterMs }: StreamTimes,
): Promise<void> {
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  if (response.destroyed) return;
  const heartbeat = setInterval(() => response.writableNeedDrain || response.write(': heartbeat\n\n'), heartbeatMs);

  async function send(event: string, data: string): Promise<void> {
    if (response.write(`event: ${event}\ndata: ${data}\n\n`)) return;
    const drop = setTimeout(() => response.destroy(), dropAfterMs);
    await once(response, 'drain', { signal: gone.signal }).finally(() => clearTimeout(drop));
  }

  try {
    response.writeHead(200, { 'Content-Type': 'text/event-stream; charset=utf-8' });
    let isFirst = true;
    for await (const { rows, changed, removed } of feed.changes(gone.signal)) {
      if (isFirst) await send('snapshot', asArray(rows));
      else for (const { json } of changed) await send('change', json);
      for (const { row } of removed) {
        await send('remove', JSON.stringify({ source: row.source, vendor: row.vendor, session_id: row.session_id }));
      }
      isFirst = false;
    }
  } finally {
    clearInterval(heartbeat);
  }
}
