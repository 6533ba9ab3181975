import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { adapters } from '../../../src/adapters/index.ts';
import { hookStore } from '../../../src/adapters/shared/hook-store.ts';
import { demoHosts } from '../../../src/features/demo/index.ts';
import { cacheFinding } from '../../../src/features/doctor/cache.ts';
import { examine } from '../../../src/features/doctor/index.ts';
import { hookFindings } from '../../../src/features/hooks/findings.ts';
import { formatReport } from '../../../src/features/doctor/report.ts';
import { withSubagents } from '../../../src/session/state.ts';
import { loadFleet } from '../../../src/fleet/open.ts';
import { hookCommand } from '../../../src/features/hooks/command.ts';
import { withHooks } from '../../../src/features/hooks/settings.ts';
import { simulate } from '../../../src/machine/processes/simulate.ts';
import { MemorySource } from '../../../src/machine/source/memory.ts';
import { KILLED, Unreachable } from '../../../src/machine/source/source.ts';
import { sshTransport } from '../../../src/machine/transports/ssh.ts';
import { jsonLines, optionsFor, sourceWith } from '../../support/fleet.ts';

const TRANSCRIPT = '.claude/projects/-shop/s1.jsonl';
const prompt = { type: 'user', cwd: '/shop', message: { content: 'my secret words' }, origin: { kind: 'human' } };

async function reportOn(source, more) {
  return formatReport((await examine(optionsFor(source, more), [hookFindings], 0)).sections);
}

async function healthy(files = {}, processes = []) {
  const source = sourceWith(files);
  await simulate(source, { now: Date.now(), processes, panes: [] });
  return source;
}

test('a machine with no agents has no gaps, and names each place that was searched', async () => {
  const report = await reportOn(await healthy());
  for (const { vendor, homeVariable } of adapters)
    expect(report).toMatch(
      new RegExp(`\\n  ${vendor} +~/\\S*${vendor}\\S*: no such folder \\(${homeVariable} moves it\\)`),
    );
  expect(report).toMatch(/No gaps found\.\n$/);
});

test('once one agent is found, those that are not installed share a line', async () => {
  const source = await healthy();
  source.makeFolder(`${source.machine.home}/.codex/sessions`);
  const report = await reportOn(source);
  const others = adapters.map(({ vendor }) => vendor).filter((vendor) => vendor !== 'codex');
  expect(report.match(/^local · .*/gm)).toEqual(['local · codex', 'local · not found']);
  expect(report).toContain(others.join(', '));
});

test('nothing that anyone said or ran in a whole fleet reaches the report', async () => {
  const options = async () => ({
    hosts: await demoHosts(adapters, Date.now),
    adapters,
    since: Infinity,
    now: Date.now,
  });
  const report = formatReport((await examine(await options(), [hookFindings], 0)).sections);
  const sessions = withSubagents((await loadFleet(await options())).state().sessions).map(({ session }) => session);
  const said = sessions
    .flatMap(({ timeline, meta }) => [meta.cwd, ...timeline.map(({ text }) => text)])
    .filter((text) => text.length > 8);
  expect(said.length).toBeGreaterThan(100);
  expect(said.filter((text) => report.includes(text))).toEqual([]);
  expect(report).toMatch(/devbox · codex\n.*4 transcripts/);
});

test('unknown kinds and bad lines are counted, and a kind that is prose is not repeated', async () => {
  const records = [prompt, { type: 'hologram' }, { type: 'hologram' }, { type: 'my secret words \u001b[2J' }];
  const report = await reportOn(await healthy({ [TRANSCRIPT]: `${jsonLines(records)}my secret words\n` }));
  expect(report).toContain('! unknown      records that were skipped: hologram (2), (unnamed) (1)');
  expect(report).toContain('! bad lines    1 session had 1 line that could not be used: s1');
  expect(report).not.toContain('secret');
});

test('an unreadable transcript is a gap', async () => {
  const source = await healthy({ [TRANSCRIPT]: jsonLines([prompt]) });
  source.setReadable(`/home/user/${TRANSCRIPT}`, false);
  expect(await reportOn(source)).toContain('! unreadable   1 session could not be read: s1');
});

test('hidden processes, locks and tmux are each a gap, and so is a session that rests on the clock', async () => {
  const report = await reportOn(sourceWith({ [TRANSCRIPT]: jsonLines([prompt]) }));
  expect(report.match(/(?<=^! )\w+/gm)).toEqual(['processes', 'locks', 'tmux', 'unseen']);
  expect(report.match(/→/g)).toHaveLength(4);
});

test('a tmux server that does not answer is named', async () => {
  const source = sourceWith({});
  await simulate(source, { now: Date.now(), processes: [], panes: [{ id: '%1', tty: '/dev/pts/1' }] });
  const run = source.run.bind(source);
  source.run = async (commands) =>
    commands[0].includes('list-panes') ? [{ status: KILLED, stdout: '' }] : run(commands);
  source.runSlow = () => new Promise(() => {});
  expect(await reportOn(source)).toMatch(/! tmux +no answer on \/tmp\/tmux-1000\/default, /);
});

test('a running agent whose home is not watched is pointed out', async () => {
  const agent = { pid: 9, argv: ['codex'], startedAt: 1000, env: { CODEX_HOME: '/home/user/work-codex' } };
  expect(await reportOn(await healthy({}, [agent]))).toMatch(/! not watched +~\/work-codex.*\n.*CODEX_HOME/);
});

test('sessions that are all too old come with the flag that shows them', async () => {
  const source = await healthy();
  source.write(`/home/user/${TRANSCRIPT}`, jsonLines([prompt]), 1000);
  expect(await reportOn(source, { since: 60_000 })).toMatch(/1 transcript, none recent enough to show\n.*--since all/);
});

test('hooks are told apart as absent, broken, out of date, silent and running', async () => {
  const { vendor, hooks } = adapters.find((adapter) => adapter.hooks);
  const store = hookStore('/home/user/.local/state/fleetwatch/hooks', vendor);
  const source = await healthy({ [`.${vendor}/sessions/note`]: '' });
  async function lineGiven(settings) {
    source.write(`/home/user/.${vendor}/${hooks.file}`, settings);
    return (await reportOn(source)).match(/^. hooks .*/m)[0];
  }
  const installed = withHooks('', hooks.events, hookCommand(store));
  expect(await lineGiven('{}')).toMatch(/^ .*not installed/);
  expect(await lineGiven('{"secret')).toMatch(/^!.*is not valid$/);
  expect(await lineGiven(withHooks('', hooks.events, hookCommand('/elsewhere')))).toMatch(/^!.*out of date/);
  expect(await lineGiven(installed)).toMatch(/^!.*none has run/);
  source.write(`${store}/entry.json`, '{}');
  expect(await lineGiven(`\ufeff${installed}`)).toMatch(/^ .*and running/);
});

test('polling comes with its reason', async () => {
  const source = await healthy();
  source.watch = () => ({ pollingBecause: '/home/user/.codex is on NFS', stop() {} });
  expect(await reportOn(source)).toContain('! changes      polled, because ~/.codex is on NFS');
});

test('a host that is down gets its cause and remedy, and hides no other', async () => {
  const down = new MemorySource();
  down.outage = new Unreachable('key-refused', 'the key was refused', 'Permission denied (publickey).');
  const hosts = [
    { name: 'box', transport: sshTransport('me@box'), source: down },
    { name: 'local', source: await healthy() },
  ];
  const { sections, anyHostDown } = await examine(optionsFor(undefined, { hosts }), [hookFindings], 0);
  expect(anyHostDown).toBe(true);
  expect(formatReport(sections)).toMatch(/^box\n! link .*publickey.*\n.*ssh-add.*ssh me@box true\n\nlocal\n/);
});

test('a host that is down is not waited for while it is dialled again', async () => {
  const source = new MemorySource();
  const connect = vi.spyOn(source, 'connect').mockReturnValue(new Promise(() => {}));
  connect.mockRejectedValueOnce(new Unreachable('lost', 'connection lost'));
  const hosts = [{ name: 'box', transport: sshTransport('me@box'), source }];
  expect((await examine(optionsFor(undefined, { hosts }), [], 1500)).anyHostDown).toBe(true);
  expect(connect).toHaveBeenCalledTimes(2);
});

test('the cache is measured, and one that cannot be made is a gap', () => {
  const folder = mkdtempSync(join(tmpdir(), 'doctor-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'file'), Buffer.alloc(1_500_000));
  expect(cacheFinding(folder)).toEqual({ topic: 'cache', text: `${folder}: 1 file, 1.5 MB, safe to delete` });
  expect(cacheFinding(join(folder, 'not/yet')).advice).toBeUndefined();
  expect(cacheFinding(join(folder, 'file/cache')).advice).toContain('XDG_CACHE_HOME');
});
