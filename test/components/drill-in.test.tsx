import { expect, test } from 'vitest';
import { active, ago, finished, ran, shell } from '../support/states.ts';
import { edit, sessions, usual } from '../view/sample.ts';
import { KEYS, openDashboard } from './harness.tsx';

const focus = (screen) => /▸ \d (\w+)/.exec(screen())?.[1];

async function drillInto(states, keys = '') {
  const dashboard = await openDashboard(states, { hosts: usual.hosts });
  await dashboard.press(`${keys}\r`);
  return dashboard;
}

/** A session whose events each have a place, and a fleet that can fetch them. */
async function drillIntoEvents(events) {
  const before = events.map((event, offset) => ({ ...event, place: { path: 'file', offset, length: 1 } }));
  const dashboard = await drillInto([active('a', undefined, 9, { before })]);
  dashboard.fleet.eventsAt.mockImplementation(async (_, { offset }) => [before[offset]]);
  return dashboard;
}

test('Tab and the digits change section, f zooms, and Esc steps back out', async () => {
  const { press, screen } = await drillInto(sessions);
  await press('1', KEYS.tab, KEYS.tab);
  expect(focus(screen)).toBe('Read');
  await press('\x1b[Z', 'f');
  expect(focus(screen)).toBe('Timeline');
  expect(screen()).not.toContain('Read hotspots');
  await press(KEYS.esc);
  expect(screen()).toContain('Read hotspots');
  await press('5');
  expect(screen()).toContain('This session has no subagents.');
  await press(KEYS.esc);
  expect(screen()).toContain('NEEDS / DOING');
});

test('n goes on to the next that needs you, without leaving the drill-in', async () => {
  const { press, screen, selected } = await drillInto(sessions);
  await press('n');
  expect(screen()).toMatch(/^ shop:release .*2 of 3/);
  await press(KEYS.esc);
  expect(selected()).toContain('shop:release');
});

test('a subagent opens from the tree, and Esc goes back to its parent', async () => {
  const { press, screen } = await drillInto(sessions, '/auth\r');
  await press('5j\r');
  expect(screen()).toMatch(/^ auth › scout [^]*Found 3 callers\./);
  await press(KEYS.esc);
  expect(focus(screen)).toBe('Subagents');
});

test('Enter expands a call to its whole command and output', async () => {
  const command = `${'echo step; '.repeat(40)}echo last`;
  const { press, screen } = await drillIntoEvents(
    ran('1', shell(command), ago(1), { outcome: 'failed', exitCode: 2, output: 'one\ntwo' }),
  );
  expect(screen()).not.toContain('last\n');
  await press('2\r');
  expect(screen()).toMatch(/last\n\n failed, exit code 2\n one\n two/);
});

test('of a huge output, both ends are shown', async () => {
  const output = `first\n${'filler\n'.repeat(100_000)}last`;
  const { press, screen } = await drillIntoEvents(ran('1', shell('make'), ago(1), { output }));
  await press('2\r');
  expect(screen()).toContain(' first\n');
  await press('G');
  expect(screen()).toContain(' last\n');
});

test("Enter on a changed file shows that file's edits", async () => {
  const events = [
    ...ran('1', edit('x.ts', '+one'), ago(3)),
    ...ran('2', edit('y.ts', '+other'), ago(2)),
    ...ran('3', edit('x.ts', '+two'), ago(1)),
  ];
  const { press, screen } = await drillIntoEvents(events);
  await press('4\r');
  expect(screen()).toMatch(/\+one\n\n update x\.ts\n \+two/);
  expect(screen()).not.toContain('other');
});

test('an event that can no longer be read says so', async () => {
  const { press, screen, fleet } = await drillIntoEvents(ran('1', shell('make'), ago(1)));
  fleet.eventsAt.mockRejectedValue(new Error('the host is gone'));
  await press('2\r');
  expect(screen()).toContain('It could not be read: the host is gone');
});

test("the hotspots show the selected file's ranges", async () => {
  const { press, screen } = await drillInto(sessions);
  await press('3f');
  expect(screen()).toContain('121-260  ■■■■ 4×');
  await press('j');
  expect(screen()).toContain('whole file  ■ 1×');
});

test('/ finds in the timeline', async () => {
  const { press, screen } = await drillInto(sessions);
  await press('/failed\r');
  expect(screen()).toMatch(/1 found.*\n›14:02 run +pnpm test webhooks/);
  await press(KEYS.esc);
  expect(screen()).toContain('15 in all');
});

test('the timeline follows its end until the cursor is moved', async () => {
  const after = (count) => {
    const before = Array.from({ length: count }, (_, n) => ran(`${n}`, shell(`step ${n + 1}`), ago(1))).flat();
    return [active('a', undefined, 2, { before })];
  };
  const { press, change, wait, selected } = await drillInto(after(300));
  change(after(301));
  await wait(100);
  expect(selected()).toContain('step 301');
  await press('k');
  change(after(305));
  await wait(100);
  expect(selected()).toContain('step 300');
});

test('the cost comes after the first frame', async () => {
  const { screen, wait } = await drillInto([finished('a', 'Done.', 1, { before: [{ kind: 'cost', usd: 0.42 }] })]);
  await wait(100);
  expect(screen()).toContain('cost $0.42');
});

test('when its session goes, the drill-in closes', async () => {
  const { change, wait, screen } = await drillInto(sessions);
  change(sessions.slice(1));
  await wait(100);
  expect(screen()).toContain('NEEDS / DOING');
});
