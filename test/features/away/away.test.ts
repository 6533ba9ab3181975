import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openAway } from '../../../src/features/away/index.ts';
import { repositoryOf } from '../../../src/features/panes/repository.ts';
import { temporaryFolder } from '../../machine/source/machines.ts';
import { sourceWith, statesOn } from '../../support/fleet.ts';
import { claudeFile, uuidOf } from '../history/transcripts.ts';

const MINUTE = 60_000;
const START = Date.UTC(2026, 0, 5, 12);
const minute = (count) => START + count * MINUTE;
const withState = (state, word) => ({ ...state, verdict: { ...state.verdict, state: word } });

function watch(sessions, more) {
  const state = { sessions, hosts: [{ name: 'local', link: 'up' }] };
  return openAway({ fleet: { state: () => state, subscribe: () => () => {} }, hosts: [], ...more });
}

test('a quarter of an hour with no key is an absence, which is summed up until a minute after the next', async () => {
  const steps = [
    { at: minute(1), prompt: 'go' },
    { at: minute(2), ask: 'Which?', answeredAt: minute(9) },
    { at: minute(10), reply: 'Done.' },
  ];
  let now = START;
  const away = watch(await statesOn(sourceWith(claudeFile(uuidOf(1), steps))), { now: () => now });
  now = minute(14);
  expect(away.summary()).toBeUndefined();
  now = minute(60);
  away.noteKey();
  expect(away.summary()).toEqual({ since: START, finished: 1, failed: 0, crashed: 0, waited: 1, waitedMs: 7 * MINUTE });
  expect(away.events().map(({ kind, text }) => `${kind} ${text}`)).toEqual([
    'prompted go',
    'waited Which?',
    'finished Done.',
  ]);
  now = minute(61);
  expect(away.summary()).toBeUndefined();
  // Nothing happened in this second absence.
  now = minute(90);
  expect(away.summary()).toBeUndefined();
});

test('a reboot cuts off what was open or in mid-turn, and not what had exited', async () => {
  const finished = [
    { at: START, prompt: 'go' },
    { at: START, reply: 'Done.' },
  ];
  const files = {
    ...claudeFile(uuidOf(1), finished),
    ...claudeFile(uuidOf(2), finished),
    ...claudeFile(uuidOf(3), finished.slice(0, 1)),
  };
  const [open, exited, midTurn] = (await statesOn(sourceWith(files)))
    .map((state) => withState(state, 'done'))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const rebootsFile = join(temporaryFolder(), 'reboots.json');
  async function cutOffAfterBoot(bootAt, sessions) {
    const source = sourceWith({});
    source.write('/proc/stat', `cpu 1 2\nbtime ${bootAt / 1000}\n`);
    const away = watch(sessions, { hosts: [{ name: 'local', source }], now: () => minute(200), rebootsFile });
    const checked = vi.fn<() => void>();
    away.subscribe(checked);
    await vi.waitFor(() => expect(checked).toHaveBeenCalled());
    away.close();
    return sessions.filter(away.wasCutOff);
  }
  expect(await cutOffAfterBoot(minute(-100), [withState(open, 'idle'), exited, midTurn])).toEqual([]);
  for (let run = 0; run < 2; run++)
    expect(await cutOffAfterBoot(minute(100), [open, exited, midTurn])).toEqual([open, midTurn]);

  await cutOffAfterBoot(minute(100), [withState(open, 'idle')]);
  await cutOffAfterBoot(minute(100), [open]);
  expect(await cutOffAfterBoot(minute(150), [open])).toEqual([]);
});

test('a session that has closed leaves the list of open ones a minute later, though nothing else changes', async () => {
  const [session] = await statesOn(sourceWith(claudeFile(uuidOf(1), [{ at: START, prompt: 'go' }])));
  const [rebootsFile, source] = [join(temporaryFolder(), 'reboots.json'), sourceWith({})];
  source.write('/proc/stat', `btime ${START / 1000}\n`);
  const state = { sessions: [withState(session, 'idle')], hosts: [{ name: 'local', link: 'up' }] };
  const subscribe = vi.fn<(listener: () => void) => () => void>(() => () => {});
  const fleet = { state: () => state, subscribe };
  const away = openAway({ fleet, hosts: [{ name: 'local', source }], now: () => Date.now(), rebootsFile });
  const noted = () => JSON.parse(readFileSync(rebootsFile, 'utf8')).hosts[0].open;
  await vi.waitFor(() => expect(noted()).toEqual([session.key]), { timeout: 30_000 });

  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  state.sessions = [withState(session, 'done')];
  subscribe.mock.calls[0][0]();
  expect(noted()).toEqual([session.key]);
  vi.advanceTimersByTime(MINUTE);
  expect(noted()).toEqual([]);
  away.close();
});

test.each([
  ['above it', 'src/shop/.claude/worktrees/x', 'src/shop/.git/HEAD'],
  ['that lists it', 'src/feature', 'src/shop/.git/worktrees/feature/gitdir'],
  ['that it was named after', 'src/shop-coupons', 'src/shop/.git/HEAD'],
])("a gone folder's repository is the one %s", async (_name, gone, proof) => {
  const source = sourceWith({ [proof]: 'x', '.git/HEAD': 'x', 'src/sho/.git/HEAD': 'x' });
  const { home } = source.machine;
  expect(await repositoryOf(`${home}/${gone}`, source, home, [])).toBe(`${home}/src/shop`);
  expect(await repositoryOf(`${home}/src/unrelated`, source, home, [])).toBeUndefined();
});
