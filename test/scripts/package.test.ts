// What `npm pack` gives: the files, their licences, and the skill.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { sectionOf } from '../../scripts/licences.mjs';
import { createWorld } from '../cli/world.ts';
import { builtCli } from '../support/built.ts';

const dist = dirname(builtCli);
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

test('the packed package installs with no network, and runs', () => {
  const { home, env, write } = createWorld();
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, {
      cwd: home,
      env: { ...env, npm_config_offline: 'true', npm_config_update_notifier: 'false' },
      encoding: 'utf8',
    });
  // npm would run `prepare`, and the build has been made already.
  write('source/package.json', JSON.stringify({ ...manifest, scripts: { ...manifest.scripts, prepare: undefined } }));
  cpSync(dist, join(home, 'source/dist'), { recursive: true });
  for (const path of ['LICENSE', 'README.md', 'SKILL.md', 'docs'])
    cpSync(path, join(home, 'source', path), { recursive: true });

  const [{ filename, files }] = JSON.parse(run('npm', 'pack', '--json', './source'));
  const paths: string[] = files.map(({ path }: { path: string }) => path);
  expect(paths).toEqual(
    expect.arrayContaining(['LICENSE', 'SKILL.md', 'dist/THIRD-PARTY-LICENCES.txt', 'dist/sqlite3.wasm']),
  );
  // Compiled code serves only the Node that made it.
  expect(paths.filter((path) => path.endsWith('.code'))).toEqual([]);

  run('npm', 'install', '--global', `--prefix=${home}/prefix`, `./${filename}`);
  expect(run(join(home, 'prefix/bin/fleetwatch'), 'search', '--demo', 'coupon')).toContain('add a coupon field');
});

describe('the licences', () => {
  const text = readFileSync(join(dist, 'THIRD-PARTY-LICENCES.txt'), 'utf8');
  const sections = new Map(text.split(/^~{80}\n/m).map((section) => [section.split(' ')[0], section]));

  test('cover every package that the source map names', () => {
    const { sources } = JSON.parse(readFileSync(join(dist, 'main.js.map'), 'utf8')) as { sources: string[] };
    const names = new Set(sources.flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
    expect(names).toContain('ink');
    // A package that comes ready bundled has a map of its own, which names what is inside it and not installed here.
    const isInstalled = (name: string) => existsSync(join('node_modules', name));
    const isCovered = (name: string) =>
      name.startsWith('@secretlint/secretlint-rule-')
        ? sections.has('@secretlint/secretlint-rule-preset-recommend')
        : sections.has(name) || (!isInstalled(name) && text.includes(name));
    expect([...names].filter((name) => !isCovered(name))).toEqual([]);
  });

  test('cover SQLite and the prices, which are built apart', () => {
    expect(sections.get('@sqlite.org/sqlite-wasm')).toMatch(/Apache License[^]*Emscripten authors[^]*Permission is/);
    expect(sections.get('@pydantic/genai-prices')).toContain(
      readFileSync('node_modules/@pydantic/genai-prices/LICENSE', 'utf8').trim(),
    );
  });

  test('leave out what only builds and tests', () => {
    expect(['esbuild', 'vitest', 'typescript'].filter((name) => sections.has(name))).toEqual([]);
  });

  test('stop the build at a package that gives none', () => {
    const file = createWorld().write('bare/package.json', '{"name":"bare","version":"1.0.0","license":"MIT"}');
    expect(() => sectionOf(dirname(file))).toThrow('bare has no licence file');
  });
});

describe('the skill', () => {
  const [, frontMatter, body] = readFileSync('SKILL.md', 'utf8').split(/^---$/m);
  const skill = parse(frontMatter) as Record<string, string>;
  const allowed = [...skill['allowed-tools'].matchAll(/Bash\(([^)]*)\)/g)].map(([, command]) => command);
  const argumentsOf = (command: string, ...operands: string[]) =>
    command
      .split(' ')
      .slice(1)
      .flatMap((word) => (word === '*' ? operands : word));

  test('is named as its folder is once installed, and shows just the commands that it allows', () => {
    expect(skill.name).toBe(manifest.name);
    expect(allowed.map((command) => `Bash(${command})`).join(' ')).toBe(skill['allowed-tools']);
    const shown = [...body.matchAll(/`(fleetwatch [^`]*)`/g)].map(([, command]) => command.replace(/[A-Z]+$/, '*'));
    expect(shown).toEqual(allowed);
  });

  test.each(allowed)('%s finds the session, and runs no summary command', async (command) => {
    const world = createWorld();
    world.agent('abc123', { prompt: 'mend abc123' }).ask('make');
    world.configure(`[summary]\ncommand = "touch ${world.home}/ran"`);
    const { stdout } = await world.run(argumentsOf(command, 'abc123'));
    expect([JSON.parse(stdout)].flat()).toMatchObject([{ session_id: 'abc123' }]);
    expect(existsSync(join(world.home, 'ran'))).toBe(false);
  });

  test.each(allowed.filter((command) => command.includes('*')))('%s takes no flag', async (command) => {
    const world = createWorld();
    world.agent('abc123').finish();
    const { status } = await world.run(argumentsOf(command, 'abc123', `--exec=box=touch ${world.home}/ran`));
    expect([1, 2]).toContain(status);
    expect(existsSync(join(world.home, 'ran'))).toBe(false);
  });
});
