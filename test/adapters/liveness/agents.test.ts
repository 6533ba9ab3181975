import { expect, test } from 'vitest';
import { argumentsTo, findAgents } from '../../../src/adapters/liveness/agents.ts';
import { createInspector } from '../../../src/machine/processes/index.ts';
import { simulate } from '../../../src/machine/processes/simulate.ts';
import { MemorySource } from '../../../src/machine/source/memory.ts';

const NOW = 1_800_000_000_000;
const program = { command: 'acme', npmPackage: '@acme/cli', home: ({ home, env }) => env.ACME_HOME ?? `${home}/.acme` };
const vendor = { program, dialogs: { startup: () => undefined } };

async function contextWith(processes, panes?) {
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
  const context = await contextWith([
    { pid: 10, argv: ['bash', '/usr/local/bin/acme'] },
    { pid: 11, parentPid: 10, argv: ['node', '/lib/node_modules/.bin/acme'] },
    { pid: 12, parentPid: 11, argv: ['/lib/acme'] },
    { pid: 13, parentPid: 12, argv: ['/lib/acme', 'daemon'] },
  ]);
  expect((await findAgents(vendor, context)).agents.map(({ chain }) => chain.map(({ pid }) => pid))).toEqual([
    [11, 12],
    [13],
  ]);
});

test("an agent's child that has not yet become its command is not the agent", async () => {
  const context = await contextWith([
    { pid: 10, argv: ['acme'] },
    { pid: 11, parentPid: 10, argv: ['acme'], startedAt: NOW - 20 },
  ]);
  expect((await findAgents(vendor, context)).agents.map(({ process }) => process.pid)).toEqual([10]);
});

test('only agents whose own home is the watched one count', async () => {
  const context = await contextWith([
    { pid: 10, argv: ['acme'], env: { ACME_HOME: '/work' } },
    { pid: 11, argv: ['acme'], env: { HOME: '/tmp/other' } },
    { pid: 12, argv: ['acme'], env: { ACME_HOME: '.acme/' } },
  ]);
  expect((await findAgents(vendor, context)).agents.map(({ process }) => process.pid)).toEqual([12]);
});

test("an agent in an editor's terminal is found in the editor's pane, which is not its own", async () => {
  const processes = [
    { pid: 10, argv: ['nvim'], tty: '/dev/pts/1' },
    { pid: 11, parentPid: 10, argv: ['acme'], tty: '/dev/pts/2' },
  ];
  const context = await contextWith(processes, [{ id: '%7', tty: '/dev/pts/1' }]);
  const [agent] = (await findAgents(vendor, context)).agents;
  expect(agent).toMatchObject({ paneLink: { id: '%7' }, pane: undefined });
});
