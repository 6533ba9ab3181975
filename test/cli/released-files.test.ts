// What users stored with a released fleetwatch must open whole in this one.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readConfig } from '../../src/cli/config.ts';
import { lacks } from '../support/sshd.mjs';
import { createWorld } from './world.ts';

const FIXTURES = join(import.meta.dirname, '../../fixtures/released-0.1.0');
const STATE = '.local/state/fleetwatch';

/** A fixture's text, as if it had been written in this world's home. */
const fixture = (world, path) =>
  readFileSync(join(FIXTURES, path), 'utf8').replaceAll('/tmp/released-home', world.home);

/** Puts the recorded sessions at rest in live processes. */
function restoreSessions(world) {
  for (const id of ['seen', 'unseen']) {
    world.agent(id).finish();
    world.write(`.claude/projects/-work/${id}.jsonl`, fixture(world, `transcripts/${id}.jsonl`));
  }
}

test('config.toml keeps every value', () => {
  expect(readConfig(join(FIXTURES, 'config/config.toml'))).toMatchObject({
    since: 12 * 3_600_000,
    vendors: ['codex', 'claude'],
    hosts: [
      { name: 'devbox', target: 'devbox' },
      { name: 'gpu', target: 'me@gpu.example.com' },
    ],
    local: true,
    hooks_folder: '~/.local/state/fleetwatch/hooks',
    agents: { claude: { home: '~/.claude', extra_homes: ['~/.claude-work'] } },
    notify: { enabled: false, command: 'true', via: 'osc9' },
    summary: { command: 'echo A summary.', all: true },
  });
});

test('seen.json still says which of two finishes is new', async () => {
  const world = createWorld();
  restoreSessions(world);
  world.write(`${STATE}/seen.json`, fixture(world, 'state/seen.json'));
  expect((await world.run(['status'])).stdout).toBe('✓1\n');
});

test('status.json still says since when a status bar has been watching', async () => {
  const world = createWorld();
  restoreSessions(world);
  // A watch goes on only if its last run was a moment ago.
  const stored = fixture(world, 'state/status.json').replace(/(?<="lastRun":)\d+/, String(Date.now()));
  world.write(`${STATE}/status.json`, stored);
  expect((await world.run(['status'])).stdout).toBe('✓2\n');
});

test.skipIf(lacks('tmux'))('next.json still says where next last went', async () => {
  const world = createWorld();
  const server = world.tmuxServer();
  const [, second] = ['seen', 'unseen'].map((id) => server.agentIn(id, 'new-window').ask('make'));
  world.write(`${STATE}/next.json`, fixture(world, 'state/next.json').replace(/(?<="at":)\d+/, String(Date.now())));
  await world.run(['next'], server.env);
  expect(server.tmux('display', '-p', '-t', 'desk', '#{pane_id}')).toBe(second.pane);
});

test("Codex's hooks count as installed, and their receipt restores the file byte for byte", async () => {
  const world = createWorld();
  const installed = fixture(world, 'codex/hooks.json');
  const file = world.write('.codex/hooks.json', installed);
  const nameOf = (path) => `${createHash('sha256').update(path).digest('hex').slice(0, 16)}.json`;
  const recordedName = nameOf('/tmp/released-home/.codex/hooks.json');
  expect(readdirSync(join(FIXTURES, 'state/hook-receipts'))).toEqual([recordedName]);
  const receipt = fixture(world, `state/hook-receipts/${recordedName}`);
  world.write(`${STATE}/hook-receipts/${nameOf(file)}`, receipt);

  expect((await world.run(['hooks', 'install'])).stdout).toContain('already');
  expect(readFileSync(file, 'utf8')).toBe(installed);
  await world.run(['hooks', 'uninstall']);
  // Only the receipt knows that the empty "Stop" list was the user's own.
  expect(readFileSync(file, 'utf8')).toBe(JSON.parse(receipt).before);
});
