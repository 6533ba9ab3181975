import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { codex } from '../../../src/adapters/codex/index.ts';
import { hookCommand } from '../../../src/features/hooks/command.ts';
import { install, status, uninstall } from '../../../src/features/hooks/index.ts';
import { withHooks, withoutHooks } from '../../../src/features/hooks/settings.ts';
import { localSource } from '../../../src/machine/source/local.ts';
import { builtCli } from '../../support/built.ts';

const theirs = (command) => ({ hooks: [{ type: 'command', command }] });
const THEIRS = { hooks: { Stop: [theirs('first'), theirs('second')], SubagentStop: [theirs('third')] }, note: 'é' };

let home, target;
beforeEach(() => {
  home = fs.mkdtempSync(join(tmpdir(), "fleetwatch's hooks "));
  target = {
    ...codex.hooks,
    source: localSource(process.env),
    installCommand: 'fleetwatch hooks install',
    file: join(home, 'hooks.json'),
    store: join(home, 'store'),
    stateFolder: join(home, 'state'),
  };
  return () => {
    target.source.close();
    fs.rmSync(home, { recursive: true });
  };
});
const text = () => fs.readFileSync(target.file, 'utf8');
const settings = () => JSON.parse(text().replace('\ufeff', ''));
const mode = (path) => fs.statSync(path).mode & 0o777;

describe('installing', () => {
  test('adds each event once, and uninstalling leaves no file where there was none', async () => {
    expect(await install(target)).toEqual(
      expect.arrayContaining(['  + PermissionRequest', expect.stringContaining('trust')]),
    );
    const once = text();
    expect(await install(target)).toEqual([expect.stringContaining('already')]);
    expect([text(), Object.keys(settings().hooks)]).toEqual([once, codex.hooks.events]);
    await uninstall(target);
    expect(fs.existsSync(target.file)).toBe(false);
  });

  test.each([
    ['two spaces', `${JSON.stringify(THEIRS, undefined, 2)}\n`],
    ['tabs, CRLF and a byte order mark', `\ufeff${JSON.stringify(THEIRS, undefined, '\t').replaceAll('\n', '\r\n')}`],
    ['one line', JSON.stringify(THEIRS)],
    ['empty lists', '{ "hooks": { "Stop": [ ] } }'],
    ['an empty object', '{}'],
    ['nothing', ''],
  ])('is undone byte for byte in a file of %s', async (_, before) => {
    fs.writeFileSync(target.file, before);
    await install(target);
    expect(settings().hooks.Stop.at(-1).hooks[0].command).toBe(hookCommand(target.store));
    expect(/(?<!\r)\n/.test(text()) && before.includes('\r\n')).toBe(false);
    await uninstall(target);
    expect(text()).toBe(before);
  });

  test("keeps other tools' hooks in their order, those added since too", async () => {
    fs.writeFileSync(target.file, JSON.stringify(THEIRS));
    await install(target);
    const edited = settings();
    expect(edited.hooks.Stop.slice(0, 2)).toEqual(THEIRS.hooks.Stop);
    edited.hooks.Stop[2].hooks.push(theirs('shared').hooks[0]);
    edited.hooks.Interrupt.push(theirs('later'));
    fs.writeFileSync(target.file, JSON.stringify(edited));
    await uninstall(target);
    const hooks = { ...THEIRS.hooks, Stop: [...THEIRS.hooks.Stop, theirs('shared')], Interrupt: [theirs('later')] };
    expect(settings()).toEqual({ ...THEIRS, hooks });
  });

  test('can be undone from the text alone, in any layout with no empty list', () => {
    const hooks = fc.dictionary(fc.constantFrom('Stop', 'Other'), fc.array(fc.string().map(theirs), { minLength: 1 }), {
      minKeys: 1,
    });
    fc.assert(
      fc.property(hooks, fc.constantFrom('', ' ', '    ', '\t'), (some, indent) => {
        const before = JSON.stringify({ hooks: some }, undefined, indent);
        expect(withoutHooks(withHooks(before, ['Stop', 'Interrupt'], hookCommand('/store')))).toBe(before);
      }),
    );
  });

  test('replaces hooks that are out of date', async () => {
    await install({ ...target, store: '/elsewhere' });
    expect((await status(target)).join()).toContain('out of date');
    await install(target);
    expect(settings().hooks.Stop).toHaveLength(1);
    expect((await status(target)).join()).toContain('are installed');
    await uninstall(target);
    expect([fs.existsSync(target.file), (await status(target)).join()]).toEqual([
      false,
      expect.stringContaining('not installed'),
    ]);
  });

  test.each([
    ['{"hooks": {', /not valid JSON/],
    ['// mine\n{}', /not valid JSON/],
    ['[]', /not a JSON object/],
    ['{"hooks": []}', /"hooks" is not an object/],
    ['{"hooks": {"Stop": {}}}', /"Stop" is not a list/],
    ['{"hooks": {}, "hooks": {}}', /twice/],
    [Buffer.from('{}', 'utf16le'), /not UTF-8/],
  ])('refuses %s, and changes nothing', async (before, why) => {
    fs.writeFileSync(target.file, before);
    for (const action of [install, uninstall]) await expect(action(target)).rejects.toThrow(why);
    expect(fs.readFileSync(target.file)).toEqual(Buffer.from(before));
  });

  test.each(['{}', undefined])('writes through a symlink to %s, keeping the link and the mode', async (before) => {
    const real = join(home, 'dotfiles.json');
    if (before) fs.writeFileSync(real, before, { mode: 0o640 });
    const modeBefore = before && mode(real);
    fs.symlinkSync('dotfiles.json', target.file);
    await install(target);
    expect([fs.readFileSync(real, 'utf8'), before && mode(real)]).toEqual([
      expect.stringContaining('SessionEnd'),
      modeBefore,
    ]);
    await uninstall(target);
    expect([fs.readlinkSync(target.file), fs.existsSync(real)]).toEqual(['dotfiles.json', before !== undefined]);
  });
});

describe('the hook', () => {
  const fire = (input, store = target.store) => {
    const { status, stdout, stderr, error } = spawnSync('sh', ['-c', hookCommand(store)], { input, encoding: 'utf8' });
    expect({ status, stdout, stderr, error }).toEqual({ status: 0, stdout: '', stderr: '', error: undefined });
  };
  const payload = (session_id, more) => JSON.stringify({ session_id, turn_id: 't', hook_event_name: 'Stop', ...more });

  test('files its payload where only the user can read it', () => {
    const input = payload('s-1', {
      tool_input: { session_id: 'other', text: '$(exit 1) "session_id":"x"'.repeat(9000) },
    });
    fire(input);
    const entry = join(target.store, 's-1.Stop.json');
    expect(fs.readdirSync(target.store)).toEqual(['s-1.Stop.json']);
    expect([mode(target.store), mode(entry), fs.readFileSync(entry, 'utf8') === input]).toEqual([0o700, 0o600, true]);
  });

  test('clears old entries', () => {
    fire(payload('old'));
    fs.utimesSync(join(target.store, 'old.Stop.json'), 1000, 1000);
    fire(payload('new'));
    expect(fs.readdirSync(target.store)).toEqual(['new.Stop.json']);
  });

  test.each(['', 'not JSON', payload('../../out')])('writes nothing for %j', (input) => {
    fire(input);
    expect([fs.readdirSync(home), fs.readdirSync(target.store)]).toEqual([['store'], []]);
  });

  test('succeeds in silence where it cannot write', () => {
    fs.writeFileSync(target.store, 'a file');
    fire(payload('s', { padding: 'x'.repeat(200_000) }), join(target.store, 'below'));
    expect(fs.readFileSync(target.store, 'utf8')).toBe('a file');
  });
});

test('the command says when there is no home, installs in one, and names a file that it cannot edit', () => {
  const run = (action) =>
    spawnSync(process.execPath, [builtCli, 'hooks', action], { env: { HOME: home }, encoding: 'utf8' });
  expect(run('install')).toMatchObject({ status: 0, stdout: expect.stringContaining('no codex home') });
  expect(fs.existsSync(join(home, '.codex'))).toBe(false);
  fs.mkdirSync(join(home, '.codex'));
  expect(run('install')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('/.local/state/fleetwatch/hooks/codex-v1'),
  });
  fs.appendFileSync(join(home, '.codex/hooks.json'), ',');
  expect(run('uninstall')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/hooks\.json was left as it is: .*JSON/),
  });
});
