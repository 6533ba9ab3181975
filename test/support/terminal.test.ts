import { expect, onTestFinished, test } from 'vitest';
import { openTerminal } from './terminal.ts';

test.each([
  ['its text', '\\033[?2026h\\rnew', ' new\\033[?2026l'],
  ['its first mark', '\\033[?20', '26h\\rnew new\\033[?2026l'],
])('a frame that is cut in %s shows only once it is whole', async (_, first, second) => {
  const script = `stty -echo; printf 'old old${first}'; read -r _; printf '${second}'; read -r _`;
  const terminal = openTerminal(['sh', '-c', script], { env: { PATH: process.env.PATH } });
  onTestFinished(() => terminal.kill());
  expect((await terminal.waitFor(/old$/m)).trim()).toBe('old old');
  terminal.type('\r');
  expect((await terminal.waitFor('new')).trim()).toBe('new new');
});
