import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { remoteSource } from '../../../../src/machine/source/remote/index.ts';
import { sshTransport } from '../../../../src/machine/transports/ssh.ts';
import { builtCli } from '../../../support/built.ts';
import { startRelay } from '../../../support/sshd-relay.mjs';
import { fakeSsh, findProgram, lacks, shellHost, startSshd, writeScript } from '../../../support/sshd.mjs';
import { disk, PATIENTLY, sourceFor, temporaryFolder } from '../machines.ts';

const textOf = async (source, path) => String((await source.read([{ path, offset: 0, length: 99 }]))[0]);
const isAlive = (pid) =>
  execFileSync('sh', ['-c', `ps -o stat= -p ${pid} || true`], { encoding: 'utf8' }).match(/^\s*[^Z\s]/) !== null;

function fakeHeartbeat() {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
}

describe('connecting', () => {
  test.each(['-oProxyCommand=false', ''])('refuses the target "%s"', (target) => {
    expect(() => sshTransport(target)).toThrow('is not a host name');
  });

  test('ignores a banner and warnings, and writes nothing there', async () => {
    const home = temporaryFolder();
    const source = sourceFor(
      shellHost({ home, login: String.raw`cd; printf 'Welcome\n\000\377 no line end'; echo warning >&2` }),
    );
    expect(await source.connect()).toMatchObject({ home, clockOffset: 0 });
    await Promise.all([source.walk([home]), source.run([['true']])]);
    expect(readdirSync(home)).toEqual([]);
  });

  test('reads the remote environment, line breaks and all', async () => {
    const login = `export CODEX_HOME='/a b/$(c)' TRICK='one\nFORGED=two'`;
    const { env } = await sourceFor(shellHost({ home: '/', login })).connect();
    expect(env).toMatchObject({ CODEX_HOME: '/a b/$(c)', TRICK: 'one\nFORGED=two' });
    expect(env).not.toHaveProperty('FORGED');
  });

  test.each([
    ['1000000300.000000000', 300_000],
    ['999999699.N', -300_000],
    ['1000000300.%N', 301_000],
    ['1000000000.900000000', 0],
  ])('takes a date of %s for a skew of %d ms', async (date, clockOffset) => {
    const tools = temporaryFolder();
    writeScript(`${tools}/date`, `echo ${date}`);
    const source = sourceFor(shellHost({ home: '/', login: `PATH=${tools}:$PATH` }), () => 1e12);
    expect(await source.connect()).toMatchObject({ clockOffset });
  });

  test('does not take a late reply for a slow clock', async () => {
    const tools = temporaryFolder();
    // Each answer is true when given, and our clock moves on by a minute before it arrives.
    disk.write(`${tools}/time`, '1000000000');
    writeScript(`${tools}/date`, `t=$(cat ${tools}/time); echo $t.000000000; echo $((t + 60)) > ${tools}/time`);
    const now = () => 1000 * Number(readFileSync(`${tools}/time`, 'utf8'));
    const source = sourceFor(shellHost({ home: '/', login: `PATH=${tools}:$PATH` }), now);
    expect(await source.connect()).toMatchObject({ clockOffset: 0 });
  });

  test('takes a relative path for nothing, never for an option', async () => {
    const source = sourceFor(shellHost({ home: '/' }));
    await source.connect();
    expect(await Promise.all([source.walk(['-print']), source.stat(['--help']), source.list(['-'])])).toEqual([
      [undefined],
      [undefined],
      [undefined],
    ]);
  });

  test("sends only the lines of a long output that are new, as of a Mac's ps", async () => {
    const home = temporaryFolder();
    const source = sourceFor(fakeSsh(`sh | tee ${home}/received`));
    await source.connect();
    const lines = Array.from({ length: 400 }, (_, pid) => `${pid} /Applications/Some Program ${'x'.repeat(100)}`);
    const sizes = [];
    for (const change of [() => {}, () => {}, () => lines.splice(7, 1, '+1 2', '', '3 4'), () => lines.shift()]) {
      change();
      disk.write(`${home}/table`, lines.join('\n'));
      expect(await source.run([['cat', `${home}/table`]])).toEqual([{ status: 0, stdout: lines.join('\n') }]);
      await source.run([['true']]);
      sizes.push(readFileSync(`${home}/received`).length);
    }
    expect(sizes[3] - sizes[1]).toBeLessThan(1000);
  });

  test('sends calls without waiting for earlier replies', async () => {
    const home = temporaryFolder();
    const source = sourceFor(fakeSsh(`tee ${home}/sent | sh`));
    await source.connect();
    // The first command can end well only once the second request has arrived.
    const [[first]] = await Promise.all([
      source.run([['sh', '-c', `until grep -q 'sec[o]nd' ${home}/sent; do :; done`]]),
      source.stat(['/second']),
    ]);
    expect(first.status).toBe(0);
  });
});

describe('an outage', () => {
  test.each([
    ['ssh: Could not resolve hostname devbox: Name or service not known', 255, 'unknown-name', 'name not found'],
    ['ssh: connect to host devbox port 22: Operation timed out', 255, 'timeout', 'connection timed out'],
    ['ssh: connect to host devbox port 22: No route to host', 255, 'refused', 'no route to it'],
    ['kex_exchange_identification: Connection closed by remote host', 255, 'lost', 'connection failed'],
    ['This account is currently not available.', 1, 'no-shell', 'nothing to run there'],
  ])('is explained: %s', async (detail, status, reason, message) => {
    const source = sourceFor(fakeSsh(`printf 'A banner\\r\\n%s\\r\\n' '${detail}' >&2; exit ${status}`));
    await expect(source.connect()).rejects.toMatchObject({ reason, message, detail });
  });

  test('names the tools that are missing', async () => {
    const source = sourceFor(shellHost({ home: '/', login: 'PATH=/nonexistent' }));
    await expect(source.connect()).rejects.toMatchObject({
      reason: 'no-shell',
      message: expect.stringContaining('find, head'),
    });
  });

  test('says so when there is no ssh', async () => {
    const source = remoteSource(sshTransport('devbox'), { env: { PATH: temporaryFolder() }, now: Date.now });
    await expect(source.connect()).rejects.toThrow('ssh is not installed here');
  });

  test('is all that running out of descriptors costs: local rows and the exit code are right', () => {
    const host = fakeSsh('exec sh');
    onTestFinished(host.stop);
    const record = { type: 'user', uuid: '1', timestamp: new Date().toISOString(), message: { content: 'hello' } };
    disk.write(`${host.folder}/.claude/projects/-p/here.jsonl`, `${JSON.stringify(record)}\n`);
    const hosts = Array.from({ length: 12 }, (_, index) => `box${index}`).join();
    const limited = ['-c', 'ulimit -n 48; exec "$@"', 'sh', process.execPath, builtCli, '--json', '--hosts', hosts];
    const { status, stdout, stderr } = spawnSync('sh', limited, { env: host.env, encoding: 'utf8' });
    expect([status, stderr]).toEqual([3, expect.stringContaining('too many files')]);
    expect(JSON.parse(stdout)).toContainEqual(expect.objectContaining({ source: 'local', last_user: 'hello' }));
  });

  test('rejects every call until the next connect', async () => {
    const home = temporaryFolder();
    const source = sourceFor(shellHost({ home, login: `echo $$ > ${home}/pid` }));
    await source.connect();
    process.kill(Number(await textOf(source, `${home}/pid`)), 'SIGKILL');
    await expect(source.stat([home])).rejects.toMatchObject({ reason: 'lost' });
    await expect(source.list([])).rejects.toMatchObject({ reason: 'lost' });
    await source.connect();
    expect(await source.list([home])).toEqual([['pid']]);
  });

  test('is noticed within 15 seconds when the link hangs in silence', async () => {
    fakeHeartbeat();
    const home = temporaryFolder();
    const source = sourceFor(shellHost({ home, login: `echo $$ > ${home}/pid` }));
    await source.connect();
    const pid = Number(await textOf(source, `${home}/pid`));
    process.kill(pid, 'SIGSTOP');
    vi.advanceTimersByTime(14_000);
    await expect(source.stat([home])).rejects.toMatchObject({ reason: 'timeout', message: 'it stopped answering' });
    vi.useRealTimers();
    await expect.poll(() => isAlive(pid), PATIENTLY).toBe(false);
  });

  test('is not declared while a slow reply is still arriving', async () => {
    fakeHeartbeat();
    const tools = temporaryFolder();
    // Each burst overfills the pipe, so that its end proves that its start was received.
    writeScript(
      `${tools}/head`,
      `for burst in 1 2 3; do '${findProgram('head')}' -c 2000000 /dev/zero; : > ${tools}/sent$burst; until [ -e ${tools}/go$burst ]; do sleep 0.01; done; done`,
    );
    const source = sourceFor(shellHost({ home: '/', login: `PATH=${tools}:$PATH` }));
    await source.connect();
    const reading = source.read([{ path: `${tools}/head`, offset: 1, length: 1 }]);
    for (const burst of [1, 2, 3]) {
      while (!existsSync(`${tools}/sent${burst}`)) await new Promise((resolve) => setTimeout(resolve, 10));
      vi.advanceTimersByTime(10_000);
      writeFileSync(`${tools}/go${burst}`, '');
    }
    expect((await reading)[0]).toHaveLength(6_000_000);
  });

  test('leaves neither a hung ssh nor its proxy behind after kill -9', async () => {
    const host = fakeSsh('sleep 600 & echo $$ $! > "$HOME/.pids"; mv "$HOME/.pids" "$HOME/pids"; wait');
    onTestFinished(host.stop);
    const fleetwatch = spawn(process.execPath, [builtCli, '--json', '--no-local', '--host', 'devbox'], {
      env: host.env,
    });
    await expect.poll(() => existsSync(`${host.folder}/pids`), PATIENTLY).toBe(true);
    const pids = readFileSync(`${host.folder}/pids`, 'utf8').trim().split(' ');
    expect(pids.filter(isAlive)).toHaveLength(2);
    fleetwatch.kill('SIGKILL');
    await expect.poll(() => pids.filter(isAlive), PATIENTLY).toEqual([]);
  });
});

describe.skipIf(lacks('sshd'))('a real sshd', () => {
  for (const loginShell of ['fish', 'tcsh']) {
    test.skipIf(lacks(loginShell))(`works with ${loginShell} as a noisy login shell`, async () => {
      const home = temporaryFolder();
      for (const rc of ['.tcshrc', '.config/fish/config.fish'])
        disk.write(`${home}/${rc}`, 'echo hello; setenv FROM_RC yes\n');
      disk.write(`${home}/it's !a`, 'text');
      const source = sourceFor(await startSshd({ home, loginShell }));
      expect(await source.connect()).toMatchObject({ home, env: { FROM_RC: 'yes' } });
      expect(await textOf(source, `${home}/it's !a`)).toBe('text');
    });
  }

  test("is reached despite a config meant for logging in, and through the user's proxy", async () => {
    const host = await startSshd({ home: temporaryFolder() });
    const pipe = `const s = require('net').connect(%p, '%h'); process.stdin.pipe(s).pipe(process.stdout)`;
    host.configureClient(
      'RequestTTY force',
      'RemoteCommand tmux attach',
      `ProxyCommand '${process.execPath}' -e "${pipe}"`,
    );
    expect(await sourceFor(host).connect()).toMatchObject({ uid: process.getuid() });
  });

  test.each(['one', 'one,two'])('is reached by ProxyJump %s, and leaves no master there', async (jumps) => {
    const host = await startSshd({ home: temporaryFolder() });
    const sockets = temporaryFolder();
    host.configureClient(
      'ControlMaster auto',
      `ControlPath ${sockets}/%n`,
      'ControlPersist 5',
      'Host devbox',
      `ProxyJump ${jumps}`,
    );
    const source = sourceFor(host);
    await source.connect();
    const [{ stdout }] = await source.run([['ps', '-eo', 'args']]);
    for (const jump of jumps.split(',')) expect(stdout).toMatch(new RegExp(`${host.folder}.* -W .*${jump}$`, 'm'));
    expect(readdirSync(sockets)).toEqual([]);
  });

  test.each([
    ['key-refused', 'key refused', (host) => writeFileSync(host.file('user_key.pub'), '')],
    ['host-key', 'host key not accepted', (host) => writeFileSync(host.file('known_hosts'), '')],
    [
      'host-key',
      'host key changed',
      (host) => writeFileSync(host.file('known_hosts'), `test-host ${readFileSync(host.file('user_key.pub'), 'utf8')}`),
    ],
  ])('gives %s: %s, without asking', async (reason, message, spoil) => {
    const host = await startSshd({ home: temporaryFolder() });
    spoil(host);
    const knownHosts = readFileSync(host.file('known_hosts'), 'utf8');
    await expect(sourceFor(host).connect()).rejects.toMatchObject({ reason, message });
    expect(readFileSync(host.file('known_hosts'), 'utf8')).toBe(knownHosts);
  });

  test('that allows no shell gives no-shell', async () => {
    const host = await startSshd({ home: temporaryFolder(), config: [`ForceCommand ${findProgram('false')}`] });
    await expect(sourceFor(host).connect()).rejects.toMatchObject({ reason: 'no-shell' });
  });

  test('is lost when the network breaks, and its shell ends', async () => {
    const host = await startSshd({ home: temporaryFolder() });
    const relay = await startRelay(host.port);
    host.configureClient(`Port ${relay.port}`);
    const source = sourceFor(host);
    await source.connect();
    const [{ stdout }] = await source.run([['sh', '-c', 'ps -o pgid= -p $$']]);
    expect(isAlive(stdout.trim())).toBe(true);
    relay.stop();
    await expect(source.stat(['/'])).rejects.toMatchObject({ reason: 'lost' });
    await expect.poll(() => isAlive(stdout.trim()), PATIENTLY).toBe(false);
  });
});
