import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { toRow } from '../../../src/session/row.ts';
import { openFeed } from '../../../src/features/serve/feed.ts';
import { MAX_STREAMS, startServer } from '../../../src/features/serve/server.ts';
import { active, scriptedFleet, waiting } from '../../cli/states.ts';
import { SOON } from '../../cli/world.ts';

async function serve(sessions, times?) {
  const fleet = scriptedFleet(sessions);
  const server = await startServer({ fleet, feed: openFeed(fleet, toRow), port: 0, times });
  onTestFinished(() => server.close());
  const { origin, searchParams } = new URL(server.url);
  const token = searchParams.get('token');
  async function open(path, options = {}) {
    const request = get(`${origin}${path}`, {
      agent: false,
      headers: { authorization: `Bearer ${token}` },
      ...options,
    });
    const [response] = await once(request, 'response');
    return response.on('error', () => {});
  }
  async function ask(path, options) {
    const response = await open(path, options);
    return [response.statusCode, JSON.parse(await text(response))];
  }
  return { fleet, token, open, ask, port: Number(new URL(origin).port) };
}

function collect(response) {
  const blocks = [];
  let rest = '';
  response.setEncoding('utf8').on('data', (chunk) => {
    const parts = (rest + chunk).split('\n\n');
    rest = parts.pop();
    blocks.push(
      ...parts
        .map((block) => /^event: (\w+)\ndata: (.*)$/.exec(block))
        .map((match) => (match ? [match[1], JSON.parse(match[2])] : 'comment')),
    );
  });
  return blocks;
}

test('the token is taken in the query or as a bearer, and is needed everywhere', async () => {
  const { ask, token } = await serve([]);
  expect(await ask('/api/sessions')).toEqual([200, []]);
  expect(await ask(`/api/sessions?token=${token}`, { headers: {} })).toEqual([200, []]);
  for (const path of ['/api/sessions', '/api/sessions?token=', `/api/sessions/a?token=${token}0`, '/api/events', '/']) {
    expect((await ask(path, { headers: {} }))[0]).toBe(401);
  }
});

test.each([
  ['other.example', 403],
  ['127.0.0.1.other.example', 403],
  ['localhost:1@other.example', 403],
  ['LocalHost:8080', 200],
])('the Host %s gets %i', async (host, status) => {
  const { ask, token } = await serve([]);
  expect((await ask(`/api/sessions?token=${token}`, { headers: { host } }))[0]).toBe(status);
});

test('one row is found by its id or a unique prefix, subagents too', async () => {
  const { ask } = await serve([active('ab', { subagents: [active('child')] }), active('abc1'), active('abc2')]);
  for (const [given, id] of [
    ['ab', 'ab'],
    ['abc%32', 'abc2'],
    ['ch', 'child'],
  ]) {
    expect(await ask(`/api/sessions/${given}`)).toMatchObject([200, { session_id: id }]);
  }
  const paths = ['/api/sessions/abc', '/api/sessions/x', '/api/sessions/%zz', '/other', '//'];
  expect(await Promise.all(paths.map(async (path) => (await ask(path))[0]))).toEqual([409, 404, 404, 404, 404]);
  expect((await ask('/api/sessions', { method: 'POST' }))[0]).toBe(405);
  expect(await ask('/api/hosts')).toEqual([200, [{ name: 'local', link: 'up', error: null }]]);
});

test('events are a snapshot and then what changes', async () => {
  const { fleet, open } = await serve([active('a'), active('b'), active('c')], { heartbeatMs: 1e6, dropAfterMs: 1e6 });
  const events = collect(await open('/api/events'));
  await expect.poll(() => events, SOON).toHaveLength(1);
  fleet.set([waiting('a', 'make'), active('b')]);
  await expect
    .poll(() => events, SOON)
    .toMatchObject([
      ['snapshot', [{ session_id: 'a' }, { session_id: 'b' }, { session_id: 'c' }]],
      ['change', { session_id: 'a', needs: 'make' }],
      ['remove', { source: 'local', vendor: 'codex', session_id: 'c' }],
    ]);
});

test('a quiet stream has heartbeats', async () => {
  const { open } = await serve([], { heartbeatMs: 10, dropAfterMs: 1e6 });
  const events = collect(await open('/api/events'));
  await expect.poll(() => events.slice(0, 3), SOON).toEqual([['snapshot', []], 'comment', 'comment']);
});

const bulky = (version) => [active('a', { session: { lastPrompt: `${version} ${'x'.repeat(500_000)}` } })];
const versionIn = (event) => parseInt(event?.[1].last_user);

test('nothing is queued for a slow client, and it holds up no other', async () => {
  const { fleet, open } = await serve([], { heartbeatMs: 1e6, dropAfterMs: 1e6 });
  const slow = await open('/api/events');
  const quick = await open('/api/events');
  const events = collect(quick);
  for (let version = 1; version <= 80; version++) {
    fleet.set(bulky(version));
    while (versionIn(events.at(-1)) !== version) await once(quick, 'data');
  }
  const late = collect(slow);
  await expect.poll(() => versionIn(late.at(-1)), SOON).toBe(80);
  // It gets only what the kernel's buffers held, and then the present.
  expect(late.length).toBeLessThan(40);
});

test('a client that takes nothing is dropped', async () => {
  const { fleet, open } = await serve([], { heartbeatMs: 1e6, dropAfterMs: 50 });
  await open('/api/events');
  let version = 0;
  await expect.poll(() => (fleet.set(bulky(version++)), fleet.listeners.size), SOON).toBe(0);
});

test('streams past the limit are refused until one leaves', async () => {
  const { open, ask } = await serve([]);
  const streams = await Promise.all(Array.from({ length: MAX_STREAMS }, () => open('/api/events')));
  expect([(await ask('/api/events'))[0], (await ask('/api/sessions'))[0]]).toEqual([503, 200]);
  streams[0].destroy();
  await expect.poll(async () => (await open('/api/events')).statusCode, SOON).toBe(200);
});

test('connections that send nothing do not keep out the holder of the token', async () => {
  const { ask, port } = await serve([]);
  for (let count = 0; count < 300; count++) {
    const socket = connect(port, '127.0.0.1').on('error', () => {});
    onTestFinished(() => void socket.destroy());
    await once(socket, 'connect');
  }
  expect(await ask('/api/sessions')).toEqual([200, []]);
});
