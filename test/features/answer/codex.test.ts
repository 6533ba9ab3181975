// The built command against a stand-in for Codex's daemon. The rig has the same stories with the real one.
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { createWorld, eventually, SOON } from '../../cli/world.ts';
import { rollout, threadId } from '../../support/rollout.ts';

const ID = threadId(1);
const command = (id, line, more = {}) => ({
  id,
  method: 'item/commandExecution/requestApproval',
  params: {
    threadId: ID,
    turnId: 't',
    itemId: `item-${id}`,
    command: `/bin/bash -lc '${line}'`,
    cwd: '/src/shop',
    ...more,
  },
});

/** A thread whose transcript ends in a call that may be asking, and a daemon in which it has these requests open. */
async function daemonWith(requests, { isLoaded = true, onReply } = {}) {
  const world = createWorld();
  const { path, text } = rollout({ id: ID });
  const args = JSON.stringify({ cmd: 'guessed', sandbox_permissions: 'require_escalated' });
  const call = { type: 'function_call', name: 'exec_command', call_id: 'c', arguments: args };
  const asking = JSON.stringify({ timestamp: new Date().toISOString(), type: 'response_item', payload: call });
  world.write(path, `${[...text.split('\n').slice(0, 4), asking].join('\n')}\n`);

  const heard = [];
  const server = createServer();
  const sockets = new WebSocketServer({ server });
  const tell = (message) => sockets.clients.forEach((client) => client.send(JSON.stringify(message)));
  function resolve(id, status) {
    requests = requests.filter((request) => request.id !== id);
    tell({ method: 'serverRequest/resolved', params: { threadId: ID, requestId: id } });
    tell({ method: 'item/completed', params: { item: { id: `item-${id}`, status } } });
  }
  sockets.on('connection', (client) =>
    client.on('message', (data: Buffer) => {
      const message = JSON.parse(data.toString());
      const { id, method, result } = message;
      heard.push(message);
      if (result)
        return onReply
          ? onReply(client, resolve)
          : resolve(id, result.decision === 'decline' ? 'declined' : 'completed');
      const status = { type: 'active', activeFlags: requests.length > 0 ? ['waitingOnApproval'] : [] };
      const results = { 'thread/loaded/list': { data: isLoaded ? [ID] : [] }, 'thread/read': { thread: { status } } };
      if (id) client.send(JSON.stringify({ id, result: results[method] ?? {} }));
      if (method === 'thread/resume') for (const request of requests) client.send(JSON.stringify(request));
    }),
  );
  mkdirSync(`${world.home}/.codex/app-server-control`);
  await once(server.listen(`${world.home}/.codex/app-server-control/app-server-control.sock`), 'listening');
  onTestFinished(() => void server.close());

  const row = async () => (await world.rows())[0];
  return {
    world,
    heard,
    resolve,
    row,
    clients: () => sockets.clients.size,
    finishTurn: () => world.write(path, text),
    replies: () => heard.filter(({ result }) => result),
    answer: (id, ...flags) => world.run(['answer', ID, '--request', id, ...flags]),
  };
}

test("a row takes the daemon's oldest request, and an answer goes to that one alone", async () => {
  const { row, answer, replies } = await daemonWith([command(0, 'make'), command(1, 'make')]);
  const first = await row();
  expect(first).toMatchObject({ state: 'waiting', certain: true, needs: 'run make', request: { text: 'make' } });
  expect((await answer(first.request_id, '--allow')).status).toBe(0);
  expect((await row()).request_id).not.toBe(first.request_id);
  expect((await answer(first.request_id, '--allow')).status).toBe(4);
  expect(replies()).toEqual([{ id: 0, result: { decision: 'accept' } }]);
});

test('a link that drops midway exits 3, is logged as unconfirmed, and is not tried again', async () => {
  const { world, row, answer, replies } = await daemonWith([command(0, 'make')], {
    onReply: (client) => client.terminate(),
  });
  const result = await answer((await row()).request_id, '--allow');
  expect(result).toMatchObject({ status: 3, stderr: expect.stringContaining('may have been sent') });
  expect(replies()).toHaveLength(1);
  expect(readFileSync(`${world.home}/.local/state/fleetwatch/answers.jsonl`, 'utf8')).toContain('"unconfirmed"');
});

test('an allow that lost to a No in the pane is not reported as delivered', async () => {
  const { row, answer } = await daemonWith([command(0, 'make')], { onReply: (_, resolve) => resolve(0, 'declined') });
  const result = await answer((await row()).request_id, '--allow');
  expect(result).toMatchObject({ status: 4, stderr: expect.stringContaining('in its pane first') });
});

test.each([
  ['wider permissions', { id: 0, method: 'item/permissions/requestApproval', params: { threadId: ID } }],
  [
    'a patch whose diff is unknown',
    { id: 0, method: 'item/fileChange/requestApproval', params: { threadId: ID, itemId: 'p' } },
  ],
  ['a form', { id: 0, method: 'mcpServer/elicitation/request', params: { threadId: ID, mode: 'form' } }],
  ['input to a running command', command(0, 'make', { kind: 'writeStdin' })],
])('a request for %s has no id', async (_, request) => {
  expect(await (await daemonWith([request])).row()).toMatchObject({ state: 'waiting', request_id: null });
});

test('a row does not wait once the daemon says that nothing is asked', async () => {
  expect(await (await daemonWith([])).row()).toMatchObject({ state: 'active', needs: null, request: null });
});

test('watching never loads a thread, and read_only keeps away from the daemon', async () => {
  const { world, row, heard } = await daemonWith([command(0, 'make')], { isLoaded: false });
  expect((await row()).request_id).toBeNull();
  expect(heard.map(({ method }) => method)).toEqual(['initialize', 'initialized', 'thread/loaded/list']);
  world.configure('read_only = true');
  await row();
  expect(heard).toHaveLength(3);
});

test('a watcher shows the next request as soon as one is answered elsewhere, and leaves when no row waits', async () => {
  const { world, resolve, clients, finishTurn } = await daemonWith([command(0, 'one'), command(1, 'two')]);
  const follower = world.start(['--json', '--follow']);
  const needs = () => JSON.parse(follower.lines().at(-1) ?? '{}').needs;
  await eventually(needs).toBe('run one');
  resolve(0, 'completed');
  await eventually(needs).toBe('run two');
  finishTurn();
  await expect.poll(needs, SOON).toBeNull();
  await eventually(clients).toBe(0);
});
