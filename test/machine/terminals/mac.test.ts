import { existsSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { raise } from '../../../src/features/notify/terminal.ts';
import { copyToClipboard } from '../../../src/machine/terminals/user-terminal.ts';
import { createWorld } from '../../cli/world.ts';

const platform = Object.getOwnPropertyDescriptor(process, 'platform');

/** Terminal.app, with a `pbcopy` and an `osascript` that note what they are given. */
function appleTerminal(more = {}) {
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  onTestFinished(() => void Object.defineProperty(process, 'platform', platform));
  const world = createWorld();
  const [file, written] = [`${world.home}/given`, []];
  world.program('pbcopy', `cat > ${file}`);
  world.program('osascript', `shift 3; printf '%s|' "$@" > ${file}`);
  const terminal = {
    env: { ...world.env, TERM_PROGRAM: 'Apple_Terminal', ...more },
    write: (text) => written.push(text),
  };
  return { terminal, written, given: () => (existsSync(file) ? readFileSync(file, 'utf8') : undefined) };
}

test('copying goes through pbcopy, unless the user sits elsewhere', async () => {
  const [here, overSsh] = [appleTerminal(), appleTerminal({ SSH_CONNECTION: '1 2 3 4' })];
  for (const { terminal } of [here, overSsh]) await copyToClipboard('cd zoë', terminal);
  expect([here.given(), overSsh.given()]).toEqual(['cd zoë', undefined]);
});

test('a notice goes through osascript as arguments, beside a bell', async () => {
  const { terminal, written, given } = appleTerminal();
  await raise({ title: '-e shop', body: '" & do shell script "x', line: 'unused' }, terminal);
  expect([given(), written]).toEqual(['-e shop|" & do shell script "x|', ['\x07']]);
});
