import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { builtCli } from '../support/built.ts';
import { createWorld } from './world.ts';

test.each(['status', '--json'])('the code that %s caches is accepted by the next run', async (mode) => {
  const world = createWorld();
  const file = join(world.home, '.cache/fleetwatch/code', mode.replace('--', ''));
  await world.run([mode]);
  const first = statSync(file).ino;
  await world.run([mode]);
  // Code that V8 rejects is replaced by a new file.
  expect(statSync(file).ino).toBe(first);
});

test('damaged cached code is replaced, and never run', async () => {
  const world = createWorld();
  const file = join(world.home, '.cache/fleetwatch/code/status');
  await world.run(['status']);
  const damaged = readFileSync(file).fill(0xff, 5000, 9000);
  writeFileSync(file, damaged);
  expect(await world.run(['status'])).toEqual({ status: 0, stdout: '\n', stderr: '' });
  expect(readFileSync(file).equals(damaged)).toBe(false);
});

test("the dashboard starts from the build's compiled code, which V8 accepts", async () => {
  const world = createWorld();
  const screen = world.terminal(['fleetwatch', '--demo']);
  await screen.waitFor(/q quit/);
  screen.type('q');
  await screen.exited;
  expect(statSync(join(world.home, '.cache/fleetwatch/code/screen'), { throwIfNoEntry: false })).toBeUndefined();
});

test("the build's code names the bundle in a stack trace", () => {
  const bundle = join(dirname(builtCli), 'main.js');
  const cachedData = readFileSync(bundle.replace(/\.js$/, `-${process.version}-${process.arch}.code`));
  expect(cachedData.includes(bundle)).toBe(true);
});

test('a Node that lacks what fleetwatch needs is told so', async () => {
  const world = createWorld();
  const older = world.write('older.cjs', 'delete process.getBuiltinModule;');
  const { status, stderr } = await world.run(['status'], { NODE_OPTIONS: `--require ${older}` });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^fleetwatch: this is Node v.*22\.3/);
});

test("FLEETWATCH_LOG names the source file that failed, and leaves out the error's words", async () => {
  const world = createWorld();
  const file = join(world.home, 'debug.log');
  await world.run(['show', 'private-words'], { FLEETWATCH_LOG: file });
  const text = readFileSync(file, 'utf8');
  expect(JSON.parse(text.trim().split('\n').at(-1)).stack[0]).toMatch(/^src\/cli\/only-session\.ts:\d+:\d+$/);
  expect(text).not.toContain('private-words');
  expect(statSync(file).mode & 0o777).toBe(0o600);
});
