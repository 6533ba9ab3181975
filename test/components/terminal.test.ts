// The built command, in a real pseudo-terminal.
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { builtCli } from '../support/built.ts';
import { cellsOf, openTerminal } from '../support/terminal.ts';

const ID = '7f3a0000-0000-4000-8000-000000000001';
const COMMAND = [process.execPath, builtCli];
const SOON = { timeout: 30_000 };

function makeHome() {
  const home = mkdtempSync(join(tmpdir(), 'fleetwatch-home-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const folder = join(home, '.claude/projects/-src-shop');
  const say = (content) => {
    const record = {
      type: 'user',
      uuid: crypto.randomUUID(),
      sessionId: ID,
      cwd: '/src/shop',
      timestamp: new Date(),
      message: { role: 'user', content },
    };
    mkdirSync(folder, { recursive: true });
    appendFileSync(join(folder, `${ID}.jsonl`), `${JSON.stringify(record)}\n`);
  };
  return { home, say, env: { HOME: home, PATH: process.env.PATH, TMUX_TMPDIR: home } };
}

function start(argv, env) {
  const terminal = openTerminal(argv, { env, columns: 120, rows: 24 });
  onTestFinished(() => terminal.kill());
  return terminal;
}

async function startWithSession(argv = COMMAND, more = {}) {
  const { say, env } = makeHome();
  say('add a coupon field');
  const terminal = start(argv, { ...env, ...more });
  await terminal.waitFor(/shop .*add a coupon field[^]*q quit/);
  return { terminal, say };
}

function expectRestored({ emulator, output }) {
  expect(emulator.buffer.active.type).toBe('normal');
  expect(emulator.modes).toMatchObject({ wraparoundMode: true, bracketedPasteMode: false });
  expect(output().lastIndexOf('\x1b[?25h')).toBeGreaterThan(output().lastIndexOf('\x1b[?25l'));
}

/** Runs the dashboard from a shell that then reports its status and the terminal's modes. */
const thenReport = (argv) => ['sh', '-c', '"$@"; echo "status $?"; stty -a; echo end; read x', 'sh', ...argv];
const COOKED = /(?<!-)icanon[^]*(?<!-)echo /;

test('rows appear, an append shows, Enter and Esc work, it resizes, and q leaves a clean terminal', async () => {
  const { terminal, say } = await startWithSession(thenReport(COMMAND), { CI: 'true', NODE_ENV: 'development' });
  expect(terminal.emulator.buffer.active.type).toBe('alternate');
  say('now \x1b]0;owned\x07make it stack');
  await terminal.waitFor('now make it stack');
  expect(terminal.output()).not.toContain('owned');

  terminal.type('\r');
  await terminal.waitFor(/Timeline[^]*you +add a coupon field/);
  terminal.type('2k\r');
  await terminal.waitFor(/^─ you · .*\n add a coupon field\n/);
  terminal.type('\x1b');
  await terminal.waitFor('Timeline');
  terminal.type('\x1b');
  await terminal.waitFor('NEEDS / DOING');

  terminal.resize(44, 16);
  await terminal.waitFor(/^ fleetwatch .*\n─ active ─{35}\n› ● shop .*\n{13} enter details.* keys$/);
  terminal.resize(100, 30);
  await terminal.waitFor(/^ fleetwatch .*\n  STATE .*\n› ● active [^]*\n─{100}\n enter details.* quit$/);

  terminal.type('q');
  expect(await terminal.waitFor('end')).toMatch(/^status 0\n/);
  expect(terminal.screen()).toMatch(COOKED);
  expectRestored(terminal);
});

test("Ink's boxes are laid out in the bundle: two columns, with rules that fill them", async () => {
  const terminal = start([...COMMAND, '--demo'], makeHome().env);
  await terminal.waitFor(/need you[^]*q quit/);
  terminal.resize(120, 40);
  terminal.type('\r');
  const lines = (await terminal.waitFor(/^(.*\n){38}─{60}┴─{59}\n y allow.* \? keys +q quit$/)).split('\n');
  const columns = lines.slice(
    lines.findIndex((line) => line.includes('┬')),
    -2,
  );
  expect(columns[0]).toMatch(/^─ .{57}─┬─ .{56}─$/);
  expect(columns.filter((line) => !'┬│├┤┼'.includes(line[60]))).toEqual([]);
});

test('the first session replaces the first-run screen, and d goes to the demo and back', async () => {
  const { say, env } = makeHome();
  const terminal = start(COMMAND, env);
  await terminal.waitFor(/no sessions yet[^]*~\/\.claude\/projects +no such folder/);
  terminal.type('d');
  await terminal.waitFor(/fleetwatch demo .*need you/);
  terminal.type('d');
  await terminal.waitFor('no sessions yet');
  say('add a coupon field');
  expect(await terminal.waitFor(/shop .*add a coupon field/)).not.toContain('Looked in');
});

test('it is coloured, unless NO_COLOR is set', async () => {
  const isColoured = async (env) =>
    cellsOf((await startWithSession(COMMAND, env)).terminal.emulator)
      .flat()
      .some(({ colour }) => colour);
  expect([await isColoured({}), await isColoured({ NO_COLOR: '1' })]).toEqual([true, false]);
});

test.each([
  ['SIGTERM', 143],
  ['SIGINT', 130],
])('%s restores the terminal', async (signal, exitCode) => {
  const { terminal } = await startWithSession();
  terminal.kill(signal);
  const ending = await terminal.exited;
  expect(ending.signal ? 128 + ending.signal : ending.exitCode).toBe(exitCode);
  expectRestored(terminal);
});

test('a crash restores the terminal, and then says one line', async () => {
  const { home } = makeHome();
  const saboteur = join(home, 'saboteur.cjs');
  writeFileSync(saboteur, "process.on('SIGWINCH', () => { throw new Error('sabotage'); });");
  const { terminal } = await startWithSession(thenReport([process.execPath, '-r', saboteur, builtCli]));
  terminal.resize(119, 24);
  expect(await terminal.waitFor('end')).toMatch(/^fleetwatch: sabotage\nstatus 1\n/);
  expect(terminal.screen()).toMatch(COOKED);
  expectRestored(terminal);
});

test('a hang-up ends it quietly', async () => {
  const { home } = makeHome();
  const errors = join(home, 'errors');
  const { terminal } = await startWithSession(['sh', '-c', `exec "$@" 2>'${errors}'`, 'sh', ...COMMAND]);
  terminal.hangUp();
  await expect.poll(() => spawnSync('ps', ['-p', String(terminal.pid)]).status, SOON).toBe(1);
  expect(stripVTControlCharacters(readFileSync(errors, 'utf8'))).toBe('');
});

test('Ctrl-Z gives the shell a clean terminal, and fg comes back at the new size', async () => {
  const { say, env } = makeHome();
  say('add a coupon field');
  const terminal = start(['bash', '--norc', '--noediting', '-i'], { ...env, PS1: 'ready> ', HISTFILE: '' });
  terminal.type(`'${COMMAND.join("' '")}'\r`);
  await terminal.waitFor('q quit');
  terminal.type('\x1a');
  expect(await terminal.waitFor(/Stopped[^]*ready>/)).not.toContain('q quit');
  expectRestored(terminal);

  terminal.resize(90, 20);
  terminal.type('fg\r');
  await terminal.waitFor(/^ fleetwatch [^]*\n─{90}\n enter details.* quit$/);
  terminal.type('\r');
  await terminal.waitFor('Timeline');
  terminal.type('q');
  await terminal.waitFor(/fg\n[^]*ready>/);
  expectRestored(terminal);
});

test('in a pipe it prints the table, and show prints a session with its text unwrapped', () => {
  const { say, env } = makeHome();
  const prompt = `${'add a coupon field '.repeat(20)}at last`;
  say(prompt);
  const run = (...args) => spawnSync(process.execPath, [builtCli, ...args], { env, encoding: 'utf8' });
  expect(run()).toMatchObject({
    status: 0,
    stderr: '',
    stdout: expect.stringMatching(/^ 7f3a0000 ● active +\w+ +shop +claude +thinking/m),
  });
  expect(run('show', '7f').stdout).toContain(`You said       ${prompt}\n`);
});
