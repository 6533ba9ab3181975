import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld } from '../../cli/world.ts';

const resets_at = Math.round(Date.now() / 1000) + 3 * 3600;
const payload = `${JSON.stringify({ session_id: 'shop', rate_limits: { five_hour: { used_percentage: 80, resets_at } } })}\n`;

function worldWith(settings) {
  const world = createWorld();
  const file = world.write('.claude/settings.json', settings);
  const text = () => readFileSync(file, 'utf8');
  function drawLine() {
    const { command } = JSON.parse(text().replace(/^\ufeff/, '')).statusLine;
    const { status, stdout, stderr } = spawnSync(command, {
      shell: true,
      input: payload,
      env: world.env,
      encoding: 'utf8',
    });
    return { status, stdout, stderr };
  }
  return { ...world, text, drawLine };
}

const withCommand = (command) =>
  `\ufeff{\r\n\t"statusLine": {"type": "command", "padding": 1, "command": ${JSON.stringify(command)}}\r\n}\r\n`;

test.each(['cat', `printf '%s' "it's $HOME" | wc -c; exit 3 # a comment`, 'echo one | (\ncat\n)'])(
  'the line of %j is as before, and uninstalling gives back the same bytes',
  async (command) => {
    const world = worldWith(withCommand(command));
    const before = world.drawLine();
    await world.run(['quota', 'install']);
    const installed = world.text();
    expect(installed).toContain('fleetwatch-quota');
    expect(world.drawLine()).toEqual(before);
    await world.run(['quota', 'install']);
    expect(world.text()).toBe(installed);
    await world.run(['quota', 'uninstall']);
    expect(world.text()).toBe(withCommand(command));
  },
);

test('with no line of its own it prints nothing, and the limits show with their pace', async () => {
  const world = worldWith('{\n  "model": "opus"\n}\n');
  world.agent('shop').finish();
  await world.run(['quota', 'install']);
  expect(world.drawLine()).toEqual({ status: 0, stdout: '', stderr: '' });
  expect((await world.run(['--once'])).stdout).toMatch(/claude 5h 80% runs out \d\d:\d\d at this pace/);
  await world.run(['quota', 'uninstall']);
  expect(world.text()).toBe('{\n  "model": "opus"\n}\n');
});

test('the line survives a folder that cannot be written', async () => {
  const world = worldWith(withCommand('cat'));
  await world.run(['quota', 'install']);
  world.write('.local/state/fleetwatch', 'a file in its place');
  expect(world.drawLine()).toEqual({ status: 0, stdout: payload, stderr: '' });
});

test.each(['{"statusLine": ', '{"statusLine": "text"}'])('%j is left as it is', async (settings) => {
  const world = worldWith(settings);
  expect(await world.run(['quota', 'install'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('left as it is'),
  });
  expect(world.text()).toBe(settings);
});
