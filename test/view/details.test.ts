import { expect, test } from 'vitest';
import { Clock } from '../../src/view/clock.ts';
import { activityLine, progressBar } from '../../src/view/activity.ts';
import { labelText } from '../../src/session/labels.ts';
import { byteSize, ordinal, roughly } from '../../src/view/numbers.ts';
import { drillInOf } from '../../components/ui-state.ts';
import { excerpt } from '../../src/view/wrap.ts';
import { drawn, frameOf, printed, screenOf, textOf } from '../support/screens.tsx';
import { active, ago, finished, NOW, ran, shell, waiting } from '../support/states.ts';
import { edit, plan, sessions, usual } from './sample.ts';

function shown(state, more) {
  return printed(frameOf([state], [100, Infinity], more));
}

test('a request shows its diff, its options or its plan', () => {
  expect(shown(waiting('a', edit('/home/me/a/x.ts', '@@\n-old\n+new'), 1))).toContain(
    ' update x.ts\n @@\n -old\n +new\n',
  );
  const question = { type: 'question', questions: [{ text: 'Which?', options: ['This', 'That'] }] };
  expect(shown(waiting('a', question, 1))).toContain(' Which?\n   1. This\n   2. That\n');
  expect(shown(waiting('a', { type: 'proposal', text: '# Plan\n\n- one\n  - two' }, 1))).toContain(
    ' Plan\n\n • one\n   • two\n',
  );
});

test('a long request scrolls to its last word', () => {
  const state = waiting('a', shell(`${'echo step && '.repeat(300)}rm -rf /`), 1);
  const at = (line) => ({ ui: { drillIns: [{ ...drillInOf('a'), cursors: { request: String(line) } }] } });
  const { last } = screenOf(frameOf([state], [40, 8], at(0))).cursor;
  const screens = Array.from({ length: last + 1 }, (_, line) => drawn([state], [40, 8], at(line)));
  expect(screens[0]).not.toContain('-rf /');
  expect(screens.some((screen) => screen.includes('-rf /'))).toBe(true);
});

test('a cut command says how many characters are hidden', () => {
  expect(textOf(excerpt('x'.repeat(100), 30, 2))).toBe(`${'x'.repeat(30)}\n${'x'.repeat(18)}… +52 chars`);
  expect(textOf(excerpt('make\nrm -rf /', 30, 1))).toBe('make… +6 chars');
});

test('a figure that was not recorded is left out', () => {
  expect(shown(finished('a', 'Done.', 1))).not.toMatch(/token|context|cost|compaction|changed/);
});

test('only an estimate is marked as one, and a small cost is not shown as nothing', () => {
  const after = (event) => shown(finished('a', 'Done.', 1, { before: [event] }));
  const usage = { kind: 'usage', model: 'claude-sonnet-4-5', tokens: { input: 100, output: 10 } };
  expect(after({ kind: 'cost', usd: 2.5 })).toMatch(/cost \$2\.50 {3}/);
  expect(after(usage)).toContain('cost under $0.01 (estimated)');
});

test('the drill-in says where a fork came from, and what went unread', () => {
  const before = [
    { kind: 'damage', warning: 'The archive is cut.' },
    { kind: 'turn', phase: 'interrupted' },
  ];
  const text = shown(finished('a', 'Done.', 1, { meta: { forkedFrom: 'parent-id' }, before, complete: false }));
  for (const words of [
    'forked from parent-id',
    '1 interruption',
    'The archive is cut.',
    '1 line of its',
    'counts are partial',
  ])
    expect(text).toContain(words);
});

test("times are on our clock, whatever the host's says", () => {
  expect(shown(finished('a', 'Done.', 0, { clockOffset: 10 * 60_000 }))).toContain('14:22 agent  Done.');
});

test('the header has the newest rate limits, without windows that have reset', () => {
  const report = (usedPercent, minutes) => ({
    kind: 'limits',
    at: ago(minutes),
    limits: [
      { usedPercent, windowMinutes: 300, resetsAt: ago(-28) },
      { usedPercent: 12, windowMinutes: 10_080, resetsAt: ago(-3 * 1440) },
      { usedPercent: 99, windowMinutes: 60, resetsAt: ago(1) },
    ],
  });
  const states = [
    active('a', undefined, 9, { before: [report(41, 9)] }),
    finished('b', '', 1, { before: [report(42, 2)] }),
  ];
  expect(drawn(states, [120, 20]).split('\n')[0]).toMatch(/ codex 5h 42% resets 15:00 · 7d 12% resets in 3d {3}14:32$/);
  expect(drawn(states, [44, 20]).split('\n')[1]).toBe(' codex 5h 42% · 7d 12%');
});

test('a label names the worktree, and neither a newcomer nor a title, branch or pane changes it', () => {
  const inTree = (worktree) => ({ checkout: { root: '/', repository: 'shop', worktree } });
  const labels = (more) => {
    const states = more.map((own, at) => finished('shop', '', 9 - at, { id: `000${at}`, ...own }));
    return frameOf(states, [80, 24])
      .rows.map(({ name }) => labelText(name))
      .reverse();
  };
  const before = [{}, inTree('shop-coupons'), inTree('shopfront')];
  expect(labels(before)).toEqual(['shop', 'shop:coupons', 'shop:shopfront']);
  const changed = { meta: { title: 'release', branch: 'x' }, pane: { address: '1:0.0', windowName: 'node' } };
  const after = [...before.map((own) => ({ ...own, ...changed })), { vendor: 'claude' }, {}];
  expect(labels(after)).toEqual([...labels(before), 'shop:claude', 'shop:0004']);
});

test('an idle session says that a shell of its still runs, and bare tool names stay out of the preview', () => {
  const state = finished('a', 'Done.', 1, {
    activity: 'resting',
    before: ran('1', { type: 'other', name: 'TaskCreate' }, ago(2)),
  });
  state.presence.signal.backgroundShell = true;
  expect(drawn([state], [160, 40])).toMatch(/Done\. {2}background shell running[^]*Lately/);
  expect(drawn([state], [160, 40])).not.toContain('TaskCreate');
});

test('as the width shrinks, what you said goes first, then the branch, the agent and the todos', () => {
  const heads = (columns) =>
    drawn(sessions, [columns, 24], usual)
      .split('\n')[1]
      .match(/BRANCH|AGENT|TODOS|SAID|NEEDS/g);
  expect([160, 120, 95, 83, 62].map(heads)).toEqual([
    ['BRANCH', 'AGENT', 'NEEDS', 'TODOS', 'SAID'],
    ['BRANCH', 'AGENT', 'NEEDS', 'TODOS'],
    ['AGENT', 'NEEDS', 'TODOS'],
    ['NEEDS', 'TODOS'],
    ['NEEDS'],
  ]);
  expect(drawn([finished('a', '', 1)], [120, 24])).not.toContain('HOST');
});

test('a session that thinks between repeats of a failing command is marked with that command', () => {
  const before = Array.from({ length: 12 }, (_, n) => ran(`${n}`, shell('make'), ago(1), { outcome: 'failed' })).flat();
  expect(textOf([activityLine(active('a', undefined, 2, { before }), 60)])).toBe('running make (12th time)');
});

test('a progress bar is full only when all is done, and empty only when nothing is', () => {
  const bar = (done) => progressBar(plan(done, ...Array(20).fill('step')).todos);
  expect([0, 1, 19, 20].map(bar)).toEqual(['□□□□', '■□□□', '■■■□', '■■■■']);
});

test('numbers read as people write them', () => {
  expect([1, 2, 3, 11, 12, 21, 113].map(ordinal).join(' ')).toBe('1st 2nd 3rd 11th 12th 21st 113th');
  expect([999, 1000, 999_600, 1_250_000].map(roughly).join(' ')).toBe('999 1k 1M 1.3M');
  expect([0, 98_000, 3_100_000].map(byteSize)).toEqual(['0 B', '98 KB', '3.1 MB']);
});

test('ages that turn within seconds of each other turn in one frame', () => {
  const turns = [21_000, 25_000, 29_000].map((ago) => {
    const clock = new Clock(NOW);
    clock.age(NOW - 7 * 60_000 - ago);
    return clock.changesAt - NOW;
  });
  expect(turns).toEqual([40_000, 40_000, 40_000]);
});

test.each([
  ['minutes', 2 * 60_000, [20, 40, 60]],
  ['hours', 2 * 3_600_000 - 60_000, [60]],
])('sixty ages in %s, a second apart, take few frames in a minute', (_, youngest, expected) => {
  const frames = [];
  for (let clock = new Clock(NOW); clock.now < NOW + 60_000; clock = new Clock(clock.changesAt)) {
    for (let second = 0; second < 60; second++) clock.age(NOW - youngest - second * 1000);
    frames.push((clock.changesAt - NOW) / 1000);
  }
  expect(frames).toEqual(expected);
});

test('the clock sleeps until an age or the minute changes', () => {
  const clock = new Clock(NOW + 5000);
  expect(clock.changesAt).toBe(NOW + 60_000);
  expect(clock.age(NOW - 7 * 60_000 - 20_000)).toBe('7m');
  expect(clock.changesAt).toBe(NOW + 40_000);
  expect(clock.age(NOW - 22_000)).toBe('20s');
  expect(clock.changesAt).toBe(NOW + 10_000);
  expect(clock.age(NOW + 999_999)).toBe('now');
  expect(clock.moment(1e20)).toBe('');
});
