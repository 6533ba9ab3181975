// Remote hosts for tests and benchmarks. Each puts an `ssh` of its own first on the PATH in `env`.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

export function findProgram(name) {
  const folders = [...process.env.PATH.split(delimiter), '/usr/sbin'];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

/** For `skipIf`. In CI nothing is skipped, so a missing program fails. */
export const lacks = (...names) => !process.env.CI && !names.every(findProgram);

export function writeScript(path, script) {
  writeFileSync(path, `#!/bin/sh\n${script}\n`);
  chmodSync(path, 0o755);
}

/** An `ssh` that is this shell script. */
export function fakeSsh(script) {
  const folder = mkdtempSync(join(tmpdir(), 'fleetwatch-ssh-'));
  writeScript(join(folder, 'ssh'), script);
  return {
    folder,
    env: { PATH: `${folder}${delimiter}${process.env.PATH}`, HOME: folder },
    stop: () => rmSync(folder, { recursive: true, force: true }),
  };
}

/** A host that is only a local shell, under any name. `login` is shell code that runs first, as an rc file would. */
export function shellHost({ home, login = '', shell = '/bin/sh' }) {
  return fakeSsh(`export HOME='${home}'\n${login}\nexec ${shell}`);
}

/**
 * A real OpenSSH server on loopback, with throwaway keys, that answers to any host name.
 * `tools: 'busybox'` leaves nothing else on its PATH; `loginShell` names a program; `config` is more of sshd_config.
 */
export async function startSshd({ home, tools, loginShell, env = {}, config = [] }) {
  const host = fakeSsh(`exec '${findProgram('ssh')}' -F "\${0%/*}/ssh_config" "$@"`);
  const file = (name) => join(host.folder, name);
  for (const key of ['host_key', 'user_key'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file(key)]);
  writeFileSync(file('known_hosts'), `test-host ${readFileSync(file('host_key.pub'), 'utf8')}`);

  const port = await freePort();
  const variables = { HOME: home, PATH: tools === 'busybox' ? busyboxFolder(file('bin')) : process.env.PATH, ...env };
  writeLines(file('sshd_config'), [
    ...config,
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${file('host_key')}`,
    `AuthorizedKeysFile ${file('user_key.pub')}`,
    'AuthenticationMethods publickey',
    'PidFile none',
    'StrictModes no',
    'PermitUserRC no',
    'MaxSessions 1',
    'MaxStartups 100',
    `SetEnv ${Object.entries(variables)
      .map(([name, value]) => `"${name}=${value}"`)
      .join(' ')}`,
    // This is how sshd itself hands a command to the shell in the password file.
    loginShell ? `ForceCommand exec ${findProgram(loginShell)} -c "$SSH_ORIGINAL_COMMAND"` : '',
  ]);
  /** Rewrites the client's config. The first value given for an option wins. */
  const configureClient = (...lines) =>
    writeLines(file('ssh_config'), [
      ...lines,
      'Host *',
      'HostName 127.0.0.1',
      `Port ${port}`,
      'HostKeyAlias test-host',
      `UserKnownHostsFile ${file('known_hosts')}`,
      'GlobalKnownHostsFile /dev/null',
      'IdentitiesOnly yes',
      'IdentityAgent none',
      `IdentityFile ${file('user_key')}`,
    ]);
  configureClient();

  const server = await listen(file('sshd_config'));
  const stop = () => {
    server.kill();
    host.stop();
  };
  return { ...host, port, pid: server.pid, file, configureClient, stop };
}

async function listen(config) {
  // Debian's sshd, run as root, needs this folder, which only its service makes.
  if (process.platform === 'linux' && process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  const server = spawn(findProgram('sshd'), ['-D', '-e', '-f', config], { stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  await new Promise((resolve, reject) => {
    server.on('exit', () => reject(new Error(`sshd did not start: ${log}`)));
    server.stderr.on('data', (text) => (log += text).includes('Server listening') && resolve());
  });
  return server;
}

function busyboxFolder(folder) {
  const busybox = findProgram('busybox');
  mkdirSync(folder);
  for (const applet of execFileSync(busybox, ['--list'], { encoding: 'utf8' }).trim().split('\n')) {
    symlinkSync(busybox, join(folder, applet));
  }
  return folder;
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

function writeLines(path, lines) {
  writeFileSync(path, `${lines.join('\n')}\n`);
}
