// A real podman with a store of its own, and an image made from this machine's programs, so that nothing is pulled.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { findProgram, writeScript } from './sshd.mjs';

const IMAGE = 'localhost/fleetwatch-test';
const PROGRAMS =
  `sh bash tmux ps pgrep git awk grep sed find cat chmod cp cut date dd echo env head id kill ln ls mkdir mv printf
  readlink rm seq sleep stat tail touch tr true uname wc`.split(/\s+/);
const DATA = ['/etc/passwd', '/etc/group', '/lib/terminfo', '/usr/lib/locale/C.utf8'];

/** Its first argument is the image's folder. It copies in the rest, with the libraries that they, Node and the agents load. */
const COPY = `root=$1; shift
mkdir -p "$root/usr/bin" "$root/tmp"; chmod 1777 "$root/tmp"; ln -s usr/bin "$root/bin"
cp -L "$@" "$root/usr/bin"
cp -RL --parents $(ldd "$@" ${process.execPath} | grep -o '[[:space:]]/[^ ]*' | sort -u) ${DATA.join(' ')} "$root"
for name in rt dl pthread util; do cp -L --parents /lib/*/lib$name.so.* "$root"; done`;

/** `env` puts that podman first on the PATH. It needs root. */
export function podmanIn(folder) {
  const program = join(folder, 'podman');
  const podman = (...words) => execFileSync(program, words, { encoding: 'utf8', stdio: 'pipe' }).trim();
  return {
    env: { PATH: `${folder}${delimiter}${process.env.PATH}` },
    podman,
    buildImage() {
      mkdirSync(folder, { recursive: true });
      // These ask least of the machine: no systemd, no overlay mounts, and runc, since crun refuses hybrid cgroups.
      writeFileSync(
        join(folder, 'containers.conf'),
        `[containers]\ndefault_ulimits = []\n[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"
        events_logger = "none"\nlock_type = "file"\ntmp_dir = "${folder}/tmp"\n`,
      );
      const store = `--storage-driver vfs --root ${folder}/store --runroot ${folder}/run`;
      writeScript(program, `CONTAINERS_CONF=${folder}/containers.conf exec ${findProgram('podman')} ${store} "$@"`);
      const root = join(folder, 'image');
      execFileSync('sh', ['-ec', COPY, 'sh', root, ...PROGRAMS.map((name) => findProgram(name))]);
      execFileSync('sh', ['-c', `tar -C ${root} -c . | ${program} import --quiet - ${IMAGE}`], { stdio: 'pipe' });
      rmSync(root, { recursive: true });
    },
    /** `folders` are mounted at the same paths. It has its own processes, and this machine's network. */
    start(name, { folders, env, command }) {
      const mounts = folders.flatMap((path) => ['--volume', `${path}:${path}`]);
      const variables = Object.entries(env).flatMap(([key, value]) => ['--env', `${key}=${value}`]);
      podman('run', '--detach', '--name', name, '--network', 'host', ...mounts, ...variables, IMAGE, ...command);
    },
    removeAll: () => void podman('rm', '--all', '--force', '--time', '0'),
  };
}
