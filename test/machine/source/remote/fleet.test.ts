import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sshTransport } from '../../../../src/machine/transports/ssh.ts';
import { createWorld } from '../../../cli/world.ts';
import { jsonLines } from '../../../support/fleet.ts';
import { filler, watching } from '../../../support/plain-agent.ts';
import { shellHost, writeScript } from '../../../support/sshd.mjs';
import { disk, PATIENTLY, sourceFor, temporaryFolder } from '../machines.ts';

const MAKE_STORE = join(import.meta.dirname, '../../../../bench/make-store.mjs');
const prompt = (text, at = Date.now()) => jsonLines([{ kind: 'prompt', text, at }]);
const remotely = (source) =>
  watching(source, { hosts: [{ name: 'devbox', transport: sshTransport('devbox'), source }], refreshEvery: 100 });
const lastPrompts = (fleet) =>
  Object.fromEntries(fleet.state().sessions.map(({ id, session }) => [id, session.lastPrompt]));

/** The environment in which `--host` reaches this home. */
function reaching(options) {
  const host = shellHost(options);
  onTestFinished(host.stop);
  return { PATH: host.env.PATH };
}

test('a store gives the same JSON over ssh as locally, but for its source', async () => {
  const [there, here] = [createWorld(), createWorld()];
  execFileSync(process.execPath, [MAKE_STORE, there.home, '--sessions=30', '--recent=8', '--megabytes=4']);
  there.agent('asking').ask('rm -rf dist');
  const local = await there.rows(['--since', 'all']);
  const remote = await here.rows(
    ['--since', 'all', '--no-local', '--host', 'box=me@devbox'],
    reaching({ home: there.home }),
  );
  expect(local).toHaveLength(31);
  expect(remote).toEqual(local.map((row) => ({ ...row, source: 'box' })));
});

test("the remote host's own variables say where its agents live", async () => {
  const [there, here] = [createWorld(), createWorld()];
  const folder = 'my "agents" $(x)\nhere';
  there.agent('far', { folder }).ask('ls');
  const env = reaching({ home: there.home, login: `export CLAUDE_CONFIG_DIR='${there.home}/${folder}'` });
  expect(await here.rows(['--host', 'devbox'], env)).toMatchObject([
    { session_id: 'far', source: 'devbox', state: 'waiting' },
  ]);
});

test('--json prints what it has, names the host that is down, and exits 3', async () => {
  const here = createWorld();
  here.agent('near');
  here.refuseSsh();
  const { status, stdout, stderr } = await here.run(['--json', '--host', 'box']);
  expect({ status, rows: JSON.parse(stdout) }).toMatchObject({ status: 3, rows: [{ session_id: 'near' }] });
  expect(stderr).toContain('box is down: connection refused');
});

test.each([-3600, 3600])('a remote clock that is off by %d s changes no state or age', async (skew) => {
  const [home, tools] = [temporaryFolder(), temporaryFolder()];
  writeScript(`${tools}/date`, `echo $(($(/bin/date +%s) + ${skew}))`);
  const at = Date.now() + skew * 1000;
  disk.write(
    `${home}/.plain/sessions/a.jsonl`,
    jsonLines([{ kind: 'turn', phase: 'started', at }]) + prompt('go', at),
    at,
  );
  const fleet = remotely(sourceFor(shellHost({ home, login: `PATH=${tools}:$PATH` })));
  await fleet.settled();
  const [{ verdict, lastActivity }] = fleet.state().sessions;
  expect(verdict.state).toBe('active');
  expect(Math.abs(lastActivity - (at - skew * 1000))).toBeLessThan(10_000);
});

test('rows go stale in an outage, and then resume from their offsets', async () => {
  const home = temporaryFolder();
  const file = `${home}/.plain/sessions/a.jsonl`;
  const history = jsonLines(filler(100)) + prompt('before');
  disk.write(file, history);
  const source = sourceFor(shellHost({ home, login: `[ -e ${home}/down ] && exit 255` }));
  const fleet = remotely(source);
  await fleet.settled();

  disk.write(`${home}/down`, '');
  source.close();
  await expect
    .poll(() => fleet.state(), PATIENTLY)
    .toMatchObject({ hosts: [{ link: 'down' }], sessions: [{ stale: true }] });
  expect(lastPrompts(fleet)).toEqual({ a: 'before' });

  const read = vi.spyOn(source, 'read');
  disk.append(file, prompt('meanwhile'));
  disk.remove(`${home}/down`);
  await expect.poll(() => lastPrompts(fleet), PATIENTLY).toEqual({ a: 'meanwhile' });
  expect(fleet.state()).toMatchObject({ hosts: [{ link: 'up' }], sessions: [{ stale: false }] });
  const offsets = read.mock.calls.flat(2).flatMap(({ path, offset }) => (path === file ? [offset] : []));
  expect(Math.min(...offsets)).toBeGreaterThan(history.length - 1000);

  disk.append(file, prompt('after'));
  await expect.poll(() => lastPrompts(fleet), PATIENTLY).toEqual({ a: 'after' });
});

test('an append shows while a long history is still crossing a slow link', async () => {
  const [home, tools] = [temporaryFolder(), temporaryFolder()];
  // At this pace the history takes longer than the test may.
  writeScript(`${tools}/tail`, `sleep 0.3; PATH=\${PATH#*:} exec tail "$@"`);
  disk.write(`${home}/.plain/sessions/long.jsonl`, jsonLines(filler(1000)).repeat(60) + prompt('old'));
  disk.write(`${home}/.plain/sessions/live.jsonl`, prompt('first'));
  const fleet = remotely(sourceFor(shellHost({ home, login: `PATH=${tools}:$PATH` })));
  await expect.poll(() => lastPrompts(fleet), PATIENTLY).toEqual({ long: 'old', live: 'first' });

  disk.append(`${home}/.plain/sessions/live.jsonl`, prompt('second'));
  await expect.poll(() => lastPrompts(fleet), PATIENTLY).toEqual({ long: 'old', live: 'second' });
  expect(fleet.state().sessions.find(({ id }) => id === 'long').complete).toBe(false);
});
