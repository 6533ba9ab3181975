import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { matchSessions } from '../../fleet/find.ts';
import type { Fleet } from '../../fleet/fleet.ts';
import { toRow } from '../../session/row.ts';
import { digest } from '../../text/digest.ts';
import { type StreamTimes, streamEvents } from './event-stream.ts';
import { asArray, type Feed } from './feed.ts';

export interface ServeOptions {
  fleet: Pick<Fleet, 'state' | 'settled'>;
  feed: Feed;
  port: number;
  times?: StreamTimes;
}

export interface RunningServer {
  /** The address of the list of sessions, with the token in it. */
  url: string;
  close(): void;
}

export const MAX_STREAMS = 64;
const MAX_CONNECTIONS = 256;
/** Anyone on this machine can connect. Past this many that have shown no token, the oldest makes room. */
const MAX_ANONYMOUS_CONNECTIONS = 128;
const DEFAULT_TIMES: StreamTimes = { heartbeatMs: 10_000, dropAfterMs: 60_000 };
const ADDRESS = '127.0.0.1';

type HttpReply = [status: number, json: string, headers?: Record<string, string>];

const refusal = (status: number, error: string, headers?: HttpReply[2]): HttpReply => [
  status,
  JSON.stringify({ error }),
  headers,
];

export async function startServer({ fleet, feed, port, times = DEFAULT_TIMES }: ServeOptions): Promise<RunningServer> {
  const token = randomBytes(24).toString('hex');
  const ready = fleet.settled();
  const anonymous = new Set<Socket>();
  let streams = 0;

  function oneRow(id: string): HttpReply {
    const [state, another] = matchSessions(fleet.state().sessions, id);
    if (!state) return refusal(404, 'no session has that id');
    if (another) return refusal(409, 'more than one session has that id');
    // A subagent is no row of the feed.
    return [200, feed.rows().get(state.key)?.json ?? JSON.stringify(toRow(state))];
  }

  /** The reply to send, or `undefined` for an event stream, which has written its own and ended. */
  async function route(request: IncomingMessage, response: ServerResponse): Promise<HttpReply | undefined> {
    const url = URL.parse(`http://${ADDRESS}${request.url}`);
    if (!isLocalHost(request)) return refusal(403, 'Host must be 127.0.0.1 or localhost');
    if (!url) return refusal(400, 'the path is malformed');
    if (!hasToken(request, url, token))
      return refusal(401, 'the token is missing or wrong', { 'WWW-Authenticate': 'Bearer' });
    anonymous.delete(request.socket);
    if (request.method !== 'GET') return refusal(405, 'only GET is allowed', { Allow: 'GET' });

    await ready;
    const path = url.pathname.replace(/\/$/, '');
    const id = /^\/api\/sessions\/([^/]+)$/.exec(path)?.[1];
    if (id !== undefined) return oneRow(unescape(id));
    if (path === '/api/sessions') return [200, asArray(feed.rows())];
    if (path === '/api/hosts') {
      const hosts = fleet
        .state()
        .hosts.map(({ name, link, outage }) => ({ name, link, error: outage?.message ?? null }));
      return [200, JSON.stringify(hosts)];
    }
    if (path !== '/api/events') return refusal(404, 'try /api/sessions, /api/sessions/ID, /api/hosts or /api/events');
    if (streams >= MAX_STREAMS)
      return refusal(503, `${MAX_STREAMS} clients are streaming already`, { 'Retry-After': '5' });
    streams++;
    await streamEvents(response, feed, times).finally(() => streams--);
    return undefined;
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeader('Cache-Control', 'no-store').setHeader('X-Content-Type-Options', 'nosniff');
    const reply = await route(request, response);
    if (!reply) return;
    const [status, json, headers] = reply;
    response.setTimeout(times.dropAfterMs);
    response.writeHead(status, { 'Content-Type': 'application/json; charset=utf-8', ...headers }).end(`${json}\n`);
  }

  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
  server.maxConnections = MAX_CONNECTIONS;
  server.on('connection', (socket) => {
    anonymous.add(socket.on('close', () => anonymous.delete(socket)));
    const [oldest] = anonymous;
    if (oldest && anonymous.size > MAX_ANONYMOUS_CONNECTIONS) anonymous.delete(oldest.destroy());
  });
  await once(server.listen(port, ADDRESS), 'listening');
  return {
    url: `http://${ADDRESS}:${(server.address() as AddressInfo).port}/api/sessions?token=${token}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** A web page can reach 127.0.0.1 under a name of its own, which then shows in `Host`. Any port will do, for tunnels. */
function isLocalHost({ headers }: IncomingMessage): boolean {
  return /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(headers.host ?? '');
}

function hasToken({ headers }: IncomingMessage, url: URL, token: string): boolean {
  const bearer = /^bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
  return [bearer, url.searchParams.get('token')].some(
    (given) => !!given && timingSafeEqual(Buffer.from(digest(given)), Buffer.from(digest(token))),
  );
}
