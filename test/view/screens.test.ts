import { expect, test } from 'vitest';
import { printTable } from '../../src/view/plain-table.ts';
import { drillInOf } from '../../components/ui-state.ts';
import { drawn, frameOf, printed, textOf } from '../support/screens.tsx';
import { LOCAL } from '../support/states.ts';
import { hostsWithOutage, sessions, staleSessions, usual } from './sample.ts';

const drawing = (name) => `drawn/${name}.txt`;
const drillIn = (key) => ({ ...usual, ui: { drillIns: [drillInOf(key)] } });

test.each([
  ['table', [120, 22], usual],
  ['table-tall', [160, 40], usual],
  ['table-80', [80, 24], usual],
  ['side-pane', [44, 20], usual],
  ['strip', [120, 10], usual],
  ['smallest', [40, 8], usual],
  ['drill-in', [120, 32], drillIn('billing-api')],
  ['drill-in-80', [80, 24], drillIn('billing-api')],
  ['drill-in-narrow', [44, 20], drillIn('billing-api')],
  ['drill-in-smallest', [40, 8], drillIn('billing-api')],
  ['drill-in-subagents', [100, 18], drillIn('auth')],
])('%s', async (name, size, more) => {
  await expect(`${drawn(sessions, size, more)}\n`).toMatchFileSnapshot(drawing(name));
});

test('a host is down', async () => {
  const screen = drawn(staleSessions, [120, 22], { hosts: hostsWithOutage, ui: { selected: 'billing-api' } });
  await expect(`${screen}\n`).toMatchFileSnapshot(drawing('host-down'));
});

test('first run', async () => {
  const home = (vendor, folder, more) => ({
    vendor,
    folder: `/home/me/${folder}`,
    exists: true,
    transcripts: 0,
    older: 0,
    ...more,
  });
  const homes = [
    home('codex', '.codex/sessions', { transcripts: 12, older: 12 }),
    home('claude', '.claude/projects'),
    home('gemini', '.gemini/tmp', { exists: false }),
  ];
  await expect(`${drawn([], [80, 17], { hosts: [{ ...LOCAL, homes }] })}\n`).toMatchFileSnapshot(drawing('first-run'));

  const missing = ['grok', 'copilot', 'pi', 'qwen'].map((vendor) => home(vendor, `.${vendor}`, { exists: false }));
  const many = drawn([], [80, 18], {
    hosts: [{ ...LOCAL, homes: [...homes, ...missing, home('kimi', '.kimi-code')] }],
  });
  expect(many).toContain('Start codex, claude, kimi or another agent');
  expect(many).toContain('and found no folder of 5 other agents');
  expect(many).not.toMatch(/gemini|grok|qwen/);
});

test('--once', async () => {
  await expect(`${textOf(printTable(frameOf(sessions, [130, Infinity], usual)))}\n`).toMatchFileSnapshot(
    drawing('once'),
  );
});

test('show', async () => {
  const frame = frameOf(sessions, [100, Infinity], usual);
  await expect(printed(frame)).toMatchFileSnapshot(drawing('show'));
});
