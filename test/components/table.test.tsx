import { expect, test } from 'vitest';
import { active, finished, LOCAL, shell, waiting } from '../support/states.ts';
import { MIGRATION, sessions, usual } from '../view/sample.ts';
import { KEYS, openDashboard } from './harness.tsx';

const open = (more) => openDashboard(sessions, { hosts: usual.hosts, ...more });

test('rows come in order of attention, with subagents under their parent', async () => {
  const { names } = await open();
  expect(names().join(' ')).toBe(
    'billing-api shop:release shop:coupons mobile etl search auth store scout docs infra notebooks',
  );
});

test('the keys move the selection, and tell the fleet whose history to read first', async () => {
  const { press, selected, fleet } = await open();
  await press('j', KEYS.down, 'k');
  expect(selected()).toContain('shop:release');
  expect(fleet.focus).toHaveBeenLastCalledWith('release');
  await press('G', 'j');
  expect(selected()).toContain('notebooks');
  await press('g', KEYS.up);
  expect(selected()).toContain('billing-api');
});

test('keys that arrive together all count', async () => {
  const { press, selected, screen } = await open();
  await press(`jjjk${KEYS.down}j`);
  expect(selected()).toContain('etl');
  await press('k\r');
  expect(screen()).toMatch(/^ mobile .*\n[^]*Timeline/);
  await press(`${KEYS.esc}k`);
  expect(selected()).toContain('shop:coupons');
});

test('pasted text is not taken for keys, but goes into a search', async () => {
  const { press, names, isOpen } = await open();
  await press('\x1b[200~quit\x1b[201~');
  expect(isOpen()).toBe(true);
  await press('/', '\x1b[200~mobile\n\x1b[201~');
  expect(names()).toEqual(['mobile']);
});

test('rows hold their order for two seconds after a key, and the selection follows its session', async () => {
  const [a, b] = [active('a', undefined, 3), active('b', undefined, 2)];
  const { press, change, wait, names, selected } = await openDashboard([a, b]);
  await press('j');
  change([a, waiting('b', shell('make'), 0), waiting('c', shell('make'), 1)]);
  await wait(1900);
  expect(names()).toEqual(['a', 'b', 'c']);
  expect(selected()).toMatch(/approve +now {2}b/);
  await wait(200);
  expect(names()).toEqual(['c', 'b', 'a']);
  change([a, active('b', undefined, 2)]);
  await wait(200);
  expect(selected()).toMatch(/active +2m {2}b/);
});

test('when the selected session goes, the selection stays in its place', async () => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => active(name, undefined, 1));
  const { press, change, wait, selected } = await openDashboard([a, b, c]);
  await press('j');
  change([a, c]);
  await wait(100);
  expect(selected()).toMatch(/ {2}c /);
});

test('n goes round those that need you, then errors, then new', async () => {
  const { press, selected } = await open();
  const visited = [];
  for (const key of 'nnnnnN') visited.push((await press(key), selected().split(/ +/)[4]));
  expect(visited).toEqual(['shop:release', 'shop:coupons', 'mobile', 'etl', 'billing-api', 'etl']);
});

test.each([
  ['SHOP', ['shop:release', 'shop:coupons']],
  ['double-charge', ['billing-api']],
  ['published', ['docs']],
  ['git push', ['shop:release']],
  ['index.rs', ['search']],
  ['@dev', ['billing-api', 'etl', 'search']],
  ['@dev merged', ['etl']],
  ['qqq', []],
])('/%s finds %j, and Esc clears it', async (query, expected) => {
  const { press, names } = await open();
  await press(`/${query}x`, KEYS.backspace, KEYS.enter);
  expect(names()).toEqual(expected);
  await press(KEYS.esc);
  expect(names()).toContain('mobile');
});

test.each([['m'], ['M'], [`\r${KEYS.esc}`]])('%j marks a finish seen, until the next', async (keys) => {
  const { press, screen, change, wait } = await openDashboard([finished('a', 'One.', 5)]);
  expect(screen()).toContain('✓ new');
  await press(keys);
  expect(screen()).toContain('○ idle');
  change([finished('a', 'Two.', 1)]);
  await wait(100);
  expect(screen()).toContain('✓ new');
});

test('z folds the quiet sessions and unfolds them', async () => {
  const { press, screen, names } = await open();
  await press('G', 'z');
  expect(screen()).toMatch(/○ 3 quiet +docs, infra, notebooks/);
  expect(names()).not.toContain('notebooks');
  await press('z');
  expect(names()).toContain('notebooks');
});

test('quiet sessions that do not fit share a line, and can still be reached', async () => {
  const many = Array.from({ length: 60 }, (_, n) => finished(`old-${n}`, 'Done.', 60 + n));
  const { press, screen, selected } = await openDashboard(many);
  expect(screen()).toMatch(/○ \d+ more quiet +old-\d+, old-/);
  await press(KEYS.pageDown, 'G');
  expect(selected()).toContain('old-59');
  expect(screen()).toMatch(/↑ ○ \d+ quiet/);
});

test('a includes the older sessions and leaves them out again, and r looks again', async () => {
  const homes = [{ vendor: 'codex', folder: '/sessions', exists: true, transcripts: 12, older: 12 }];
  const { press, fleet } = await openDashboard([], { hosts: [{ ...LOCAL, homes }] });
  await press('aar');
  expect(fleet.setSince.mock.calls).toEqual([[Infinity], [1000]]);
  expect(fleet.refresh).toHaveBeenCalledOnce();
});

test('c copies the request, else the last reply, and says so for a moment', async () => {
  const { press, panes, screen, wait } = await open();
  await press('cjjjjc');
  expect(panes.copy.mock.calls).toEqual([[MIGRATION], ['Merged **412** duplicates; tests pass.']]);
  expect(screen()).toContain('Copied the last reply.');
  await wait(4000);
  expect(screen()).toContain('q quit');
});

test("o goes to the pane, a subagent's parent's too, and only a popup quits", async () => {
  const { press, panes, isOpen } = await open();
  await press('jjjjjjjo');
  expect(panes.goTo.mock.lastCall[0].key).toBe('auth');
  expect(isOpen()).toBe(true);
  const popup = await open({ popup: true });
  await popup.press('o');
  expect(popup.isOpen()).toBe(false);
});

test('o on a session that has exited shows its resume command, and c copies that', async () => {
  const { press, panes, screen, isOpen } = await open({ popup: true });
  panes.goTo.mockResolvedValue({ kind: 'resume', message: 'It has exited.', command: 'codex resume 7f3a' });
  await press('o', 'c');
  expect(screen()).toMatch(/It has exited\.[^]*codex resume 7f3a/);
  expect(panes.copy).toHaveBeenCalledWith('codex resume 7f3a');
  expect(isOpen()).toBe(true);
});

test('s asks for a summary, S for all, and without a command they say how to set one', async () => {
  const made = new Set();
  const summaries = {
    of: ({ key }) => (made.has(key) ? `All about ${key}.` : undefined),
    request: ({ key }) => made.add(key),
    isPending: () => false,
    problem: () => undefined,
    subscribe: () => () => {},
  };
  const { press, screen } = await open({ summaries });
  await press('s');
  expect(screen()).toMatch(/Summary +All about billing-api\./);
  await press('S');
  expect(made.size).toBe(sessions.length);
  const without = await open();
  await without.press('s');
  expect(without.screen()).toContain('--summary-command');
});

test('? lists the keys and the states', async () => {
  const { press, screen } = await open();
  await press('?');
  expect(screen()).toMatch(/^ Answer\n y +allow[^]*\n\n Move\n j down +move or scroll down$/m);
  await press('G');
  expect(screen()).toMatch(/\? unknown +its host is not answering/);
  await press('?');
  expect(screen()).toContain('NEEDS / DOING');
});

test.each(['q', '\x03', '/\x03'])('%j quits', async (keys) => {
  const { press, isOpen } = await open();
  await press(keys);
  expect(isOpen()).toBe(false);
});
