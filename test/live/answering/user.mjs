// The user's side of a scenario that answers: fleetwatch's commands, run in the box or from a laptop through a real sshd.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSshd } from '../../support/sshd.mjs';
import { cwd } from '../driver.mjs';

const LAPTOP = '/home/laptop';

/** A file in the agent's folder, or null if nothing has written it: the evidence of what really ran. */
export const workFile = (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), 'utf8') : null);

/** Each scenario twice: as it is named, and as `ssh-NAME` through sshd. */
export const hereAndOverSsh = (scenarios) =>
  Object.fromEntries(
    [false, true].flatMap((ssh) =>
      Object.entries(scenarios).map(([name, play]) => [
        ssh ? `ssh-${name}` : name,
        async (stage) => play(stage, await openUser(stage, ssh)),
      ]),
    ),
  );

export async function openUser(stage, ssh = false) {
  const env = { ...stage.env };
  if (ssh) {
    // No agent is on this login's PATH.
    const login = { PATH: '/usr/bin:/bin', TMUX_TMPDIR: env.TMUX_TMPDIR };
    const host = await startSshd({ home: stage.home, env: login });
    process.on('exit', host.stop);
    mkdirSync(LAPTOP);
    Object.assign(env, { HOME: LAPTOP, PATH: `${host.folder}:${env.PATH}` });
  }
  const hostFlags = ssh ? ['--no-local', '--host', 'box'] : [];

  const exec = (args) =>
    new Promise((resolve) => {
      const [program, ...words] = [...stage.fleetwatch, ...args];
      execFile(program, words, { env }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  const run = (...args) => exec([...hostFlags, ...args]);
  const rows = async () => JSON.parse((await run('--json')).stdout);

  async function until(what, look) {
    for (const end = Date.now() + 60_000; Date.now() < end; await stage.sleep(200)) {
      const found = await look();
      if (found) return found;
    }
    throw new Error(`never saw ${what} in ${JSON.stringify(await rows())}`);
  }
  const row = (isWanted) => until(String(isWanted), async () => (await rows()).find(isWanted));

  mkdirSync(join(stage.home, '.claude'));
  await exec(['hooks', 'install', 'claude', ...hostFlags.slice(1)]);
  return {
    run,
    rows,
    until,
    row,
    /** The row once it has a request that can be answered, and whose text holds this. */
    asked: (text = '') => row(({ request_id, request }) => request_id && request.text.includes(text)),
    answer: ({ session_id, request_id }, ...flags) => run('answer', session_id, '--request', request_id, ...flags),
    /** Checks a command's exit status, and shows what it said if that is wrong. */
    async exits(name, status, running) {
      const result = await running;
      stage.check(name, result.status === status ? status : result, status);
    },
    log: () =>
      readFileSync(join(env.HOME, '.local/state/fleetwatch/answers.jsonl'), 'utf8').trim().split('\n').map(JSON.parse),
    // tmux gives a new pane its client's PATH, whatever `-e` says.
    dashboard: () => stage.open(['env', `PATH=${env.PATH}`, ...stage.fleetwatch, ...hostFlags], { cwd: env.HOME, env }),
  };
}
