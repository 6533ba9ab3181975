import { mkdirSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { remoteSource } from '../../../src/machine/source/remote/index.ts';
import { transportTo } from '../../../src/machine/transports/index.ts';
import { createWorld, eventually, SOON } from '../../cli/world.ts';
import { canMakeContainers, containerEngine } from '../../support/container.mjs';
import { lacks, writeScript } from '../../support/sshd.mjs';
import { sourceContract } from '../source/contract.ts';
import { temporaryFolder } from '../source/machines.ts';

function sourceAt(address, env) {
  const source = remoteSource(transportTo(address), { env, now: Date.now });
  onTestFinished(() => source.close());
  return source;
}

function engine() {
  const started = containerEngine();
  onTestFinished(() => started.stop());
  return started;
}

test.each([
  ['docker://web', 'docker exec -i web sh', 'docker exec -it -e TERM web sh -c tmux'],
  ['PODMAN://node@web', 'podman exec -i --user node web sh', 'podman exec -it -e TERM --user node web sh -c tmux'],
  ['kubectl://pod-1', 'kubectl exec -i pod-1 -- sh', 'kubectl exec -it pod-1 -- sh -c tmux'],
  [
    'kubectl://dev/pod-1',
    'kubectl exec -i --namespace dev pod-1 -- sh',
    'kubectl exec -it --namespace dev pod-1 -- sh -c tmux',
  ],
])('%s is entered by its own program', (target, piped, onTerminal) => {
  const transport = transportTo({ target });
  expect([transport.command(['sh']).join(' '), transport.interactive('tmux').join(' ')]).toEqual([piped, onTerminal]);
});

test("--exec's command is read by a shell, and given the rest as arguments", async () => {
  const source = sourceAt({ command: `env 'HOME=/my home'` }, { PATH: process.env.PATH });
  expect(await source.connect()).toMatchObject({ home: '/my home' });
});

test.each([
  ['docker', 'Error response from daemon: container 1f3a is not running', 1, 'it is stopped'],
  [
    'docker',
    'Error response from daemon: Container web is paused, unpause the container before exec',
    1,
    'it is paused',
  ],
  ['docker', 'Error response from daemon: No such container: web', 1, 'there is none of that name'],
  ['docker', 'permission denied while trying to connect to the Docker daemon socket', 1, 'permission refused'],
  [
    'docker',
    'Cannot connect to the Docker daemon at unix:///x. Is the docker daemon running?',
    1,
    'its daemon or server does not answer',
  ],
  ['docker', 'OCI runtime exec failed: exec: "sh": executable file not found in $PATH: unknown', 126, 'it has no sh'],
  [
    'podman',
    'Error: can only create exec sessions on running containers: container state improper',
    255,
    'it is stopped or paused',
  ],
  ['podman', 'Error: no container with name or ID "web" found: no such container', 125, 'there is none of that name'],
  ['kubectl', 'Error from server (NotFound): pods "web" not found', 1, 'there is none of that name'],
  [
    'kubectl',
    'Error from server (Forbidden): pods "web" is forbidden: User "me" cannot create resource',
    1,
    'permission refused',
  ],
  ['kubectl', 'error: cannot exec into a container in a completed pod; current phase is Succeeded', 1, 'it is stopped'],
])('%s: %s', async (program, detail, status, message) => {
  const PATH = temporaryFolder();
  writeScript(`${PATH}/${program}`, `echo '${detail}' >&2; exit ${status}`);
  await expect(sourceAt({ target: `${program}://web` }, { PATH }).connect()).rejects.toMatchObject({ message, detail });
});

test.each([
  [{ target: 'podman://web' }, 'podman'],
  [{ command: 'limactl shell default' }, 'limactl'],
])('a missing tool is named: %o', async (address, program) => {
  await expect(sourceAt(address, { PATH: temporaryFolder() }).connect()).rejects.toThrow(
    `${program} is not installed here`,
  );
});

test('the dashboard shows its rows before the engine has answered, and the containers once it has', async () => {
  const [here, web] = [createWorld(), createWorld()];
  here.agent('at-home');
  web.agent('in-web');
  // A listing that fleetwatch has given up on is the last, so that the test cannot pass by waiting.
  const listing = `[ -e ${here.home}/asked ] && exit 1; : > ${here.home}/asked
    until [ -e ${here.home}/go ]; do sleep 0.1; done; rm ${here.home}/asked; echo web`;
  here.program('docker', `if [ $1 = ps ]; then ${listing}; else HOME=${web.home} exec sh; fi`);
  const dashboard = here.terminal(['fleetwatch', '--host', 'docker://*']);
  await expect.poll(dashboard.screen, SOON).toContain('at-home');
  here.write('go', '');
  await expect.poll(dashboard.screen, SOON).toContain('in-web');
});

test.skipIf(lacks('tmux'))("a window opened for a pod's pane has our KUBECONFIG, not the tmux server's", async () => {
  const [here, pod] = [createWorld(), createWorld()];
  pod.tmuxServer().agentIn('inside', 'new-window').ask('one');
  here.program('kubectl', `[ "$KUBECONFIG" = /staging ] && shift 4 && TMUX= HOME=${pod.home} exec "$@"`);
  const own = here.tmuxServer();
  await here.run(['next', '--no-local', '--host', 'kubectl://web'], { ...own.env, KUBECONFIG: '/staging' });
  await expect.poll(() => own.tmux('capture-pane', '-p'), SOON).toContain('pane of inside');
});

describe.runIf(canMakeContainers)('in a container', () => {
  sourceContract(
    async () => {
      const docker = engine();
      await docker.start('web', temporaryFolder());
      return { source: sourceAt({ target: 'docker://web' }, docker.env) };
    },
    { seesOurProcesses: false },
  );

  test('docker://* follows containers as they come and go, and passes over those with no agent', async () => {
    const [docker, here, web, api, db] = [engine(), createWorld(), createWorld(), createWorld(), createWorld()];
    web.agent('in-web');
    await Promise.all([docker.start('web', web.home), docker.start('db', db.home)]);
    const env = { PATH: docker.env.PATH };
    const once = await here.run(['--json', '--host', 'docker://*'], env);
    expect([once.status, JSON.parse(once.stdout).map(({ source }) => source)]).toEqual([0, ['web']]);

    const server = here.start(['serve', '--no-local', '--host', 'docker://*'], env);
    await eventually(server.lines).toHaveLength(1);
    const hosts = async () => (await (await fetch(server.lines()[0])).json()).map(({ source }) => source).sort();
    await eventually(hosts).toEqual(['web']);
    api.agent('in-api');
    db.agent('in-db');
    await docker.start('api', api.home);
    docker.halt('web');
    await eventually(hosts).toEqual(['api', 'db']);
  });

  test.skipIf(lacks('tmux'))('a shared home shows each session once, from the side that sees its process', async () => {
    const [docker, world] = [engine(), createWorld()];
    await docker.start('web', world.home);
    mkdirSync(`${world.home}/work`);
    const pid = Number(docker.exec('web', 'tmux', 'new-session', '-dP', '-F', '#{pane_pid}', 'exec sleep 600'));
    world.agent('inside', { pid }).ask('one');
    world.agent('outside').ask('two');
    const { stdout } = await world.run(['--json', '--host', 'docker://web'], { PATH: docker.env.PATH });
    const rows = JSON.parse(stdout).map(({ session_id, source, state, pane }) => [session_id, source, state, pane]);
    expect(rows.sort()).toEqual([
      ['inside', 'web', 'waiting', '%0'],
      ['outside', 'local', 'waiting', null],
    ]);
  });
});
