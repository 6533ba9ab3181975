import { expect, test } from 'vitest';
import { diffOf, lineRange } from '../../../src/adapters/shared/actions.ts';
import { findAgents } from '../../../src/adapters/shared/agents.ts';
import { paneOf } from '../../../src/adapters/shared/pane.ts';
import { argumentsTo } from '../../../src/adapters/shared/program.ts';
import { createInspector } from '../../../src/machine/processes/index.ts';
import { simulate } from '../../../src/machine/processes/simulate.ts';
import { MemorySource } from '../../../src/machine/source/memory.ts';

const NOW = 1_800_000_000_000;
const program = { command: 'acme', npmPackage: '@acme/cli', home: ({ home, env }) => env.ACME_HOME ?? `${home}/.acme` };

async function sceneWith(processes, panes?) {
  const source = new MemorySource({ home: '/home/dev', now: () => NOW });
  const usual = { cwd: '/home/dev', env: { HOME: '/home/dev' } };
  await simulate(source, {
    now: NOW,
    panes,
    processes: processes.map((each) => ({ ...usual, startedAt: NOW - 9000 + each.pid * 10, ...each })),
  });
  return {
    home: '/home/dev/.acme',
    now: NOW,
    machine: source.machine,
    inspector: createInspector(source, source.machine, [], () => NOW),
  };
}

test.for([
  'acme',
  '/opt/acme-1.2.3',
  '/opt/acme-x86_64-unknown-linux-musl',
  '/home/dev/.local/share/acme/versions/2.1.0',
  'node /home/dev/.npm/_npx/1f/node_modules/.bin/acme',
  'node --no-warnings -r preload.js /lib/node_modules/@acme/cli/dist/index.js',
])('%s is the agent', (command) => {
  expect(argumentsTo(program, [...command.split(' '), '--resume', ''])).toEqual(['--resume']);
});

test.for([
  'vim acme.md',
  'grep acme',
  'acme-monitor',
  'node server.js acme',
  '/lib/node_modules/@acme/cli/vendor/rg',
  'node',
])('%s is no agent', (command) => expect(argumentsTo(program, command.split(' '))).toBeUndefined());

test('a wrapper, a launcher and its worker are one agent, and a child with other arguments is another', async () => {
  const scene = await sceneWith([
    { pid: 10, argv: ['bash', '/usr/local/bin/acme'] },
    { pid: 11, parentPid: 10, argv: ['node', '/lib/node_modules/.bin/acme'] },
    { pid: 12, parentPid: 11, argv: ['/lib/acme'] },
    { pid: 13, parentPid: 12, argv: ['/lib/acme', 'daemon'] },
  ]);
  expect((await findAgents(scene, program)).map(({ chain }) => chain.map(({ pid }) => pid))).toEqual([[11, 12], [13]]);
});

test("an agent's child that has not yet become its command is not the agent", async () => {
  const scene = await sceneWith([
    { pid: 10, argv: ['acme'] },
    { pid: 11, parentPid: 10, argv: ['acme'], startedAt: NOW - 20 },
  ]);
  expect((await findAgents(scene, program)).map(({ process }) => process.pid)).toEqual([10]);
});

test('only agents whose own home is the watched one count', async () => {
  const scene = await sceneWith([
    { pid: 10, argv: ['acme'], env: { ACME_HOME: '/work' } },
    { pid: 11, argv: ['acme'], env: { HOME: '/tmp/other' } },
    { pid: 12, argv: ['acme'], env: { ACME_HOME: '.acme/' } },
  ]);
  expect((await findAgents(scene, program)).map(({ process }) => process.pid)).toEqual([12]);
});

test("an agent in an editor's terminal is in the editor's pane", async () => {
  const processes = [
    { pid: 10, argv: ['nvim'], tty: '/dev/pts/1' },
    { pid: 11, parentPid: 10, argv: ['acme'], tty: '/dev/pts/2' },
  ];
  const scene = await sceneWith(processes, [{ id: '%7', tty: '/dev/pts/1' }]);
  const [agent] = await findAgents(scene, program);
  expect(await paneOf(agent.process, scene.inspector)).toMatchObject({ id: '%7' });
});

test('a diff keeps the lines that did not change as context', () => {
  expect(diffOf('a\nb\nc\n', 'a\nx\ny\nc\n')).toBe(' a\n-b\n+x\n+y\n c');
  expect(diffOf('a', 'a\na')).toBe(' a\n+a');
});

test('two changed lines far apart count as two', () => {
  const between = Array.from({ length: 20 }, (_, index) => `line ${index}`).join('\n');
  const changed = diffOf(`a\n${between}\nb`, `x\n${between}\ny`).match(/^[-+].*/gm);
  expect(changed).toEqual(['-a', '+x', '-b', '+y']);
});

test('a diff too long to search is a whole replacement', () => {
  const lines = (sign: string, name: string) => Array.from({ length: 5000 }, (_, at) => sign + name + at).join('\n');
  expect(diffOf(lines('', 'a'), lines('', 'b'))).toBe(`${lines('-', 'a')}\n${lines('+', 'b')}`);
});

test('an offset and a limit make an inclusive range', () => {
  const ranges = [lineRange(10, 5), lineRange(0, 5), lineRange(10, undefined), lineRange(1, undefined)];
  expect(ranges).toEqual([{ from: 10, to: 14 }, { from: 1, to: 5 }, { from: 10 }, undefined]);
});
