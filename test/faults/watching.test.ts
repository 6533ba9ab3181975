// The built command on real files, where the kernel's own notifications decide what it learns.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { rollout, threadId } from '../support/rollout.ts';
import { storedFrame } from '../support/zstd.ts';
import { createHome, said } from './home.ts';

const GONE = { state: 'done' };

function compress({ victim, write }, bytes) {
  write(`${victim.path}.zst`, bytes);
  rmSync(victim.file);
}

test.each([
  [
    'is truncated',
    ({ victim }) => writeFileSync(victim.file, `${victim.text.split('\n')[0]}\n`),
    { cwd: '/src/shop', last_user: '' },
  ],
  [
    'is rewritten in place at the same size',
    ({ victim }) => writeFileSync(victim.file, victim.text.replace('cart', 'till'), { flag: 'r+' }),
    { last_user: 'Fix the till' },
  ],
  ['is replaced', ({ victim, write }) => write(victim.path, victim.text + said('Other')), { last_user: 'Other' }],
  ['is deleted', ({ victim }) => rmSync(victim.file), GONE],
  [
    'is archived',
    ({ victim, home }) => {
      mkdirSync(`${home}/.codex/archived_sessions`);
      renameSync(victim.file, `${home}/.codex/archived_sessions/${basename(victim.file)}`);
    },
    { last_user: 'Fix the cart', transcript: expect.stringContaining('/archived_sessions/') },
  ],
  [
    'is compressed into two frames',
    (home) => compress(home, Buffer.concat([storedFrame(home.victim.text), storedFrame(said('Packed'))])),
    { cwd: '/src/shop', last_user: 'Packed', warning: null },
  ],
  [
    'is compressed and cut',
    (home) => compress(home, storedFrame(home.victim.text, said('Lost')).subarray(0, -9)),
    { last_user: 'Fix the cart', warning: expect.stringContaining('cut short') },
  ],
  ['becomes a FIFO', ({ victim }) => (rmSync(victim.file), execFileSync('mkfifo', [victim.file])), GONE],
  ['becomes a symlink to itself', ({ victim }) => (rmSync(victim.file), symlinkSync(victim.file, victim.file)), GONE],
])('a transcript %s, and the next session is still followed', async (_name, harm, after) => {
  const home = createHome();
  const { latest, seen } = await home.follow();
  harm(home);
  await latest(home.victim).toMatchObject(after);
  appendFileSync(home.bystander.file, said('Still here'));
  await latest(home.bystander).toMatchObject({ last_user: 'Still here' });
  expect(seen.stderr).toBe('');
});

test("an agent's home vanishes and returns", async () => {
  const { home, victim, follow } = createHome();
  const { latest, seen } = await follow();
  renameSync(`${home}/.codex`, `${home}/away`);
  await latest(victim).toMatchObject(GONE);
  renameSync(`${home}/away`, `${home}/.codex`);
  await latest(victim).toMatchObject({ state: 'idle' });
  appendFileSync(victim.file, said('Back'));
  await latest(victim).toMatchObject({ last_user: 'Back' });
  expect(seen.stderr).toBe('');
});

test('what was written while the process was stopped shows when it goes on', async () => {
  const { victim, write, follow } = createHome();
  const { child, latest, seen } = await follow();
  const id = threadId(3);
  child.kill('SIGSTOP');
  appendFileSync(victim.file, said('Meanwhile'));
  const { path, text } = rollout({ id });
  write(path.replace('/01/01/', '/01/02/'), text);
  child.kill('SIGCONT');
  await latest(victim).toMatchObject({ last_user: 'Meanwhile' });
  await latest({ id }).toMatchObject({ last_user: 'Fix the cart' });
  expect(seen.stderr).toBe('');
});

test('--follow ends quietly at the first change after its reader has left', async () => {
  const { victim, follow } = createHome();
  const { child, ended } = await follow();
  child.stdout.destroy();
  appendFileSync(victim.file, said('Unheard'));
  expect(await ended).toMatchObject({ status: 0, stderr: '' });
});
