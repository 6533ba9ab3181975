// Containers made with unshare and entered with nsenter, behind a `docker` that speaks for them as the real one does.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fakeSsh, writeScript } from './sshd.mjs';

const UNSHARE = ['--pid', '--mount', '--mount-proc', '--fork', '--kill-child'];
export const canMakeContainers =
  process.platform === 'linux' && spawnSync('unshare', [...UNSHARE, 'true']).status === 0;

/** Each container is a file beside the script, which holds its first process and its home, and is empty once it has stopped. */
const DOCKER = `here=\${0%/*}
if [ "$1" = ps ]; then
  for file in "$here"/*.container; do [ -s "$file" ] && basename "$file" .container; done
  exit 0
fi
shift
while case $1 in -e | --user) shift ;; -*) ;; *) false ;; esac; do shift; done
name=$1; shift
[ -e "$here/$name.container" ] || { echo "Error response from daemon: No such container: $name" >&2; exit 1; }
read -r pid home <"$here/$name.container" || { echo "Error response from daemon: container $name is not running" >&2; exit 1; }
exec nsenter --target "$pid" --pid --mount env -i HOME="$home" TMUX_TMPDIR="$home" PATH="$PATH" TERM="$TERM" "$@"`;

export function containerEngine() {
  const { folder, env, stop } = fakeSsh('exit 255');
  writeScript(join(folder, 'docker'), DOCKER);
  const running = new Map();
  const engine = {
    env,
    /** It has its own processes and mounts, and sees this machine's files. */
    async start(name, home) {
      const child = spawn('unshare', [...UNSHARE, 'sh', '-c', 'echo; cat; exit']);
      await once(child.stdout, 'data');
      running.set(name, child);
      const pid = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8').trim();
      writeFileSync(join(folder, `${name}.container`), `${pid} ${home}\n`);
    },
    exec: (name, ...argv) => spawnSync('docker', ['exec', name, ...argv], { env, encoding: 'utf8' }).stdout,
    halt(name) {
      writeFileSync(join(folder, `${name}.container`), '');
      running.get(name).kill('SIGKILL');
    },
    stop() {
      for (const child of running.values()) child.kill('SIGKILL');
      stop();
    },
  };
  return engine;
}
