import { lstatSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { withChangedEntries, withEntry } from '../../src/cli/hosts-config.ts';
import { createWorld } from './world.ts';

const CONFIG = '.config/fleetwatch/config.toml';
const removing = (toml, name) => withChangedEntries(toml, 'hosts', (entry) => (entry === name ? '' : entry));

test.each([
  ['', 'hosts = ["new"]\n'],
  ['since = "1d" # short', 'since = "1d" # short\nhosts = ["new"]\n'],
  ['\uFEFF# notices\r\n[notify]\r\n', '\uFEFFhosts = ["new"]\r\n# notices\r\n[notify]\r\n'],
  ['local = true\n\n# hosts = ["old"]\n[notify]\n', 'local = true\nhosts = ["new"]\n\n# hosts = ["old"]\n[notify]\n'],
  ['"hosts" = [] # none yet\n', '"hosts" = ["new"] # none yet\n'],
  ['hosts = [\'a#]\', "b"]\n', 'hosts = [\'a#]\', "b", "new"]\n'],
  ['hosts = [\n  "a" # the big one, "b"\n]\n', 'hosts = [\n  "a", # the big one, "b"\n  "new",\n]\n'],
  ['[notify]\ncommand = """\nhosts = ["x"]\n"""\n', 'hosts = ["new"]\n[notify]\ncommand = """\nhosts = ["x"]\n"""\n'],
])('a host is added to %j', (before, after) => {
  expect(withEntry(before, 'hosts', 'new')).toBe(after);
});

test('whatever the layout, adding and removing change only the list, and keep every comment', () => {
  const gap = fc.constantFrom('', ' ', '\n  ', ' # a, "comment"]\n', '\r\n');
  const entries = fc.uniqueArray(fc.tuple(fc.constantFrom('a', 'b', 'c'), gap, gap), { selector: ([name]) => name });
  fc.assert(
    fc.property(entries, fc.boolean(), (items, endsInComma) => {
      const list = items.map(([name, before, after]) => `${before}"${name}"${after}`).join(',');
      const toml = `# top\nhosts = [${list}${endsInComma && list ? ',' : ''}] # end\n[notify]\nenabled = true\n`;
      const names = items.map(([name]) => name);
      const edits = [
        [withEntry(toml, 'hosts', 'new'), [...names, 'new']],
        [removing(toml, 'b'), names.filter((name) => name !== 'b')],
      ];
      for (const [edited, hosts] of edits) {
        expect(parse(edited)).toEqual({ hosts, notify: { enabled: true } });
        expect(edited.match(/#.*/g)).toEqual(toml.match(/#.*/g));
      }
    }),
  );
});

test('hosts are added, listed and removed, and every command reads them', async () => {
  const [world, far] = [createWorld(), createWorld()];
  far.agent('far').ask('one');
  const real = world.write('dotfiles/fleetwatch.toml', '# mine\nhosts = ["a, b"] # two\n');
  mkdirSync(`${world.home}/.config/fleetwatch`, { recursive: true });
  symlinkSync(real, `${world.home}/${CONFIG}`);
  const hosts = (...words) => world.run(['hosts', ...words]);

  expect((await hosts('add', 'docker://web', '--exec', `vm=env HOME=${far.home}`)).stdout).toBe(
    'Added web.\nAdded vm.\n',
  );
  expect((await hosts('list')).stdout).toBe(`a    a\nb    b\nweb  docker://web\nvm   exec: env HOME=${far.home}\n`);
  expect(await hosts('add', 'a=other')).toMatchObject({ status: 2, stderr: expect.stringContaining('a is taken') });
  expect(await hosts('remove', 'a', 'zz')).toMatchObject({ status: 2, stderr: expect.stringContaining('named zz') });
  await hosts('remove', 'b', 'docker://web', 'a');
  expect(readFileSync(real, 'utf8')).toBe(`# mine\nhosts = [] # two\nexec = ["vm=env HOME=${far.home}"]\n`);
  expect(lstatSync(`${world.home}/${CONFIG}`).isSymbolicLink()).toBe(true);
  expect((await world.run(['status'])).stdout).toContain('◆1');
});

test.each(['docker://-v', 'docker://', 'kubectl://a/b/c', 'lxc://box'])('--host %s is refused', async (host) => {
  expect(await createWorld().run(['--json', '--host', host])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('docker://'),
  });
});
