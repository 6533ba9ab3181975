import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { statusLine } from '../../src/cli/status-line.ts';
import { Triage } from '../../src/features/triage/triage.ts';
import { listRows } from '../../src/view/rows.ts';
import { drawn } from '../support/screens.tsx';
import { active, ago, failed, finished, NOW, shell, waiting } from '../support/states.ts';
import { KEYS, openDashboard } from './harness.tsx';

const concern = (kind, minutes, text = `it is ${kind}`) => ({ concerns: [{ kind, text, since: ago(minutes) }] });
const crashed = (name, minutes) =>
  active(name, undefined, minutes, { activity: undefined, holder: 'nobody', ...concern('crashed', minutes) });
const troubled = [
  waiting('asks', shell('make'), 1, concern('overlap', 2)),
  failed('broke', 'rate limit', 2),
  active('loops', undefined, 9, concern('looping', 3, 'npm test has failed the same way 8 times')),
  crashed('died', 4),
  finished('lied', 'All tests pass.', 5, concern('failing', 5)),
  finished('wonders', 'I looked at both.', 6, concern('question', 6, 'Shall I merge?')),
  active('full', undefined, 1, concern('context', 1, 'context 93%')),
];

function stateFile() {
  const folder = mkdtempSync(join(tmpdir(), 'fleetwatch-triage-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, 'triage.json');
}

test('four concerns take the state word and rank after errors, and the others are marks', async () => {
  const { screen, names } = await openDashboard(troubled);
  expect(names()).toEqual(['asks', 'broke', 'died', 'loops', 'lied', 'wonders', 'full']);
  expect(screen()).toContain('◆ 1 needs you   ✗ 1 error   ! 3 to check   ✓ 2 new   ● 2 active');
  expect(screen()).toMatch(/approve .* run make {2}! overlap/);
  expect(screen()).toMatch(/! looping +3m {2}loops .*npm test has failed the same way 8 times/);
  expect(screen()).toMatch(/All tests pass\. {2}last test run failed/);
  expect(screen()).toMatch(/wonders .*Shall I merge\? {2}asks you/);
});

test('a finish says that its tests pass only if they ran after its last edit', () => {
  const checked = (name, editedAgo) => {
    const state = finished(name, 'Merged.', 1);
    const progress = {
      ...state.session.progress,
      edits: [{ path: '/a', at: ago(editedAgo) }],
      lastCheck: { command: 'pytest', passed: true, at: ago(3), turn: 1 },
    };
    return { ...state, session: { ...state.session, progress } };
  };
  const screen = drawn([checked('after', 4), checked('before', 2)], [120, 24], { fresh: ['after', 'before'] });
  expect(screen.split('\n').filter((line) => line.includes('tests pass'))).toEqual([expect.stringContaining('after')]);
});

test('on cards, concerns have a heading and marks are short where they must be', () => {
  expect(drawn(troubled, [44, 24])).toMatch(/─ to check ─+\n {2}! died +crashed 4m\n[^]*context 93%[^]*tests fail/);
});

test('status counts them last, and the other counts are as without them', () => {
  const rows = listRows(troubled, ({ key }) => key === 'lied');
  expect(statusLine(rows, [{ name: 'box', link: 'down' }], false)).toBe('◆1 ✗1 ✓1 ●2 ?box !3');
});

test('a crash stops calling once it has been looked at, and one from before the first look never calls', async () => {
  const { screen, press } = await openDashboard([crashed('a', 1), crashed('old', 120)]);
  expect(screen()).toMatch(/! 1 to check[^]*! crashed .* a [^]*· crashed .* old /);
  await press(KEYS.enter, KEYS.esc);
  expect(screen()).not.toContain('to check');
  await press('u');
  expect(screen()).toContain('! 1 to check');
});

test('nor does one that was there when the user quit', async () => {
  const { press, triage } = await openDashboard([crashed('a', 1)]);
  expect(triage.of(crashed('a', 1)).alarms).toHaveLength(1);
  await press('q');
  expect([crashed('a', 1), crashed('a', -1)].map((state) => triage.of(state).alarms.length)).toEqual([0, 1]);
});

test('a dismissed error or concern is quiet until it happens again', async () => {
  const { screen, press, change, wait } = await openDashboard(troubled.slice(1, 3));
  await press('DjD');
  expect(screen()).toMatch(/^ fleetwatch {3}● 1 active {3}○ 1 quiet[^]*○ error/);
  change([failed('broke', 'again', -1), active('loops', undefined, 9, concern('looping', -1))]);
  await wait(100);
  expect(screen()).toContain('✗ 1 error   ! 1 to check');
});

test('a snooze ends at its time, or at a new request', async () => {
  const { screen, press, change, wait } = await openDashboard([waiting('a', shell('make'), 1)]);
  await press('Z');
  await wait(29 * 60_000);
  expect(screen()).toMatch(/○ snoozed .*until 15:02/);
  await wait(61_000);
  expect(screen()).toContain('◆ 1 needs you');
  await press('ZZ');
  expect(screen()).toContain('until 17:02');
  change([waiting('a', shell('make install'), -31)]);
  await wait(100);
  expect(screen()).toContain('◆ 1 needs you');
});

test('n passes a muted session by, and goes to concerns after errors', async () => {
  const { press, selected } = await openDashboard(troubled.slice(0, 5));
  await press('jbg');
  const visited = [];
  for (const key of 'nnn') visited.push((await press(key), selected().split(/ +/)[4]));
  expect(visited).toEqual(['died', 'loops', 'lied']);
});

test('u makes a seen finish new again, however old', async () => {
  const { press, screen } = await openDashboard([finished('a', 'Done.', 300)]);
  await press(KEYS.enter, 'u');
  expect(screen()).toContain('✓ new');
  await press('m');
  expect(screen()).toContain('○ idle');
});

test('pins, grouping and the filter shape the list, and last across a restart', async () => {
  const file = stateFile();
  const states = [
    waiting('shop', shell('make'), 1, { id: 'beef' }),
    active('api', undefined, 3),
    finished('shop', 'Done.', 90, { id: 'older' }),
    finished('docs', 'Done.', 99),
  ];
  const first = await openDashboard(states, { triage: new Triage(file, () => NOW) });
  await first.press('Gp');
  expect(first.names()[0]).toBe('docs');
  await first.press('P');
  expect(first.screen()).toMatch(/─ pinned ─+\n.* docs .*\n─ shop ─+\n.*approve.*\n.*idle.*\n─ api ─/);
  await first.press('F');
  const second = await openDashboard(states, { triage: new Triage(file, () => NOW) });
  expect(second.screen()).toContain('Showing only: needs you');
  expect(second.names()).toEqual(['docs', 'shop:beef']);
  await second.press('FFFF');
  expect(second.names()).toHaveLength(4);
});

test("two dashboards keep each other's choices, and a damaged file loses only itself", () => {
  const file = stateFile();
  writeFileSync(file, '{"version":1,"sessions":[7,{"key":"asks","snooze":"x"}],"list":');
  const [one, other] = [new Triage(file, () => NOW), new Triage(file, () => NOW)];
  one.toggle(troubled[0], 'pinned');
  other.toggle(troubled[1], 'muted');
  expect(JSON.parse(readFileSync(file, 'utf8')).sessions).toMatchObject([
    { key: 'asks', pinned: true },
    { key: 'broke', muted: true },
  ]);
});

const mouse = (button, column, row) => `\x1b[<${button};${column};${row}M\x1b[<${button};${column};${row}m`;

test('a click selects a row or an item, and the wheel moves', async () => {
  const { press, selected, screen } = await openDashboard(troubled, { mouse: true });
  const rowOf = (text) =>
    screen()
      .split('\n')
      .findIndex((line) => line.includes(text)) + 1;
  await press(mouse(0, 30, rowOf('lied')));
  expect(selected()).toContain('lied');
  await press(mouse(64, 1, 1));
  expect(selected()).toContain('loops');
  await press('j', KEYS.enter);
  await press(mouse(0, 9, rowOf('you    work on lied')));
  expect(selected()).toContain('work on lied');
});

test('with the mouse off, its reports do nothing', async () => {
  const { press, selected } = await openDashboard(troubled);
  await press(mouse(65, 1, 1));
  expect(selected()).toContain('asks');
});

test('the changes show at 120 columns, and at 160 so does what you last said', () => {
  const state = finished('etl', 'Merged.', 1);
  const checkout = { branch: 'dedupe', base: {}, commitsAhead: 0, files: [{ added: 96 }, { added: 0, removed: 20 }] };
  const at = (columns) =>
    drawn([{ ...state, checkout: { root: '/etl' } }], [columns, 24], { reviewOf: () => ({ checkout }) });
  expect(at(120)).toMatch(/Merged\. +\+96 -20/);
  expect(at(160)).toMatch(/Merged\. +\+96 -20 +work on etl/);
});

test('a label stays as an older session of its checkout is listed, and as the first one leaves', async () => {
  const [one, two, old] = [
    ['one1', 5],
    ['two2', 2],
    ['old3', 900],
  ].map(([id, minutes]) => finished('till', 'Done.', minutes, { id }));
  const started = (state, minutes) => ({ ...state, session: { ...state.session, startedAt: ago(minutes) } });
  const sessions = [started(one, 50), started(two, 20), started(old, 999)];
  const { names, change, wait } = await openDashboard(sessions.slice(0, 2));
  expect(names()).toEqual(['till:two2', 'till']);
  change(sessions);
  await wait(100);
  expect(names()).toEqual(['till:two2', 'till', 'till:old3']);
  change(sessions.slice(1, 2));
  await wait(100);
  expect(names()).toEqual(['till:two2']);
});
