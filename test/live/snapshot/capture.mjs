// Takes down all that a monitor could see in the box now. It shares no code with the probe that it will test.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump, isDatabase } from './database.mjs';

const SECRET = /KEY|TOKEN|SECRET|PASSWORD/;
const text = (path) => readFileSync(path, 'utf8');
const words = (path) => text(path).replace(/\0+$/, '').split('\0');

/** Files and processes can go while they are read. */
function survivors(items, read) {
  return items.flatMap((item) => {
    try {
      return read(item);
    } catch (error) {
      if (error.code === 'ENOENT' || error.code === 'ESRCH') return [];
      throw error;
    }
  });
}

function files(roots) {
  const below = (root) => (statSync(root).isDirectory() ? readdirSync(root, { recursive: true }) : ['']);
  const paths = survivors(roots, (root) => below(root).map((entry) => join(root, entry)));
  return survivors([...new Set(paths)], (path) => {
    const stats = statSync(path);
    if (!stats.isFile() || path.endsWith('.key')) return [];
    const content = isDatabase(path) ? dump(path) : text(path);
    return content.includes('\0') ? [] : { path, inode: stats.ino, modifiedAt: Math.floor(stats.mtimeMs), content };
  });
}

function processes(boot, boxEnv) {
  const pids = readdirSync('/proc').map(Number);
  // The stage and what started it are no part of the scene.
  const players = pids.filter((pid) => pid > process.pid && pid !== process.ppid);
  return survivors(players, (pid) => {
    const folder = `/proc/${pid}`;
    const fields = text(`${folder}/stat`)
      .replace(/^[^]*\) /, '')
      .split(' ');
    if (fields[0] === 'Z') return [];
    const device = Number(fields[4]);
    const entries = words(`${folder}/environ`).flatMap((entry) =>
      entry.includes('=') ? [entry.split(/=(.*)/s, 2)] : [],
    );
    const targets = survivors(readdirSync(`${folder}/fd`), (fd) => readlinkSync(`${folder}/fd/${fd}`));
    return {
      pid,
      parentPid: Number(fields[1]),
      argv: words(`${folder}/cmdline`).map((word) => word.replace(/^(\w+_API_KEY=).*/, '$1[cut]')),
      startedAt: boot + fields[19] * 10,
      startTicks: fields[19],
      tty: device ? `/dev/pts/${(device & 0xff) | ((device >>> 12) & 0xfff00)}` : undefined,
      cwd: readlinkSync(`${folder}/cwd`),
      env: Object.fromEntries(entries.filter(([name, value]) => !SECRET.test(name) && value !== boxEnv[name])),
      openFiles: [...new Set(targets)].filter((target) => target.startsWith('/home/')),
    };
  });
}

function locks(kept, running) {
  const held = [...text('/proc/locks').matchAll(/^\d+: \w+ +\w+ +\w+ +(\d+) \w+:\w+:(\d+) /gm)];
  const holds = ({ pid, openFiles }, { path, inode }) =>
    openFiles.includes(path) && held.some((lock) => Number(lock[1]) === pid && Number(lock[2]) === inode);
  return Object.fromEntries(
    kept.flatMap((file) => running.filter((holder) => holds(holder, file)).map(({ pid }) => [file.path, pid])),
  );
}

function panes(env) {
  const folder = join(env.TMUX_TMPDIR, `tmux-${process.getuid()}`);
  return survivors([folder], readdirSync).flatMap((name) => {
    const socket = join(folder, name);
    const tmux = (...args) =>
      execFileSync('tmux', ['-u', '-S', socket, ...args], { env, encoding: 'utf8', stdio: 'pipe' });
    const format = '#{pane_id}\t#S:#I.#P\t#W\t#{pane_tty}\t#{pane_title}';
    let listing;
    try {
      listing = tmux('list-panes', '-aF', format);
    } catch {
      return []; // A server that has exited leaves its socket.
    }
    return listing
      .split('\n')
      .filter(Boolean)
      .map((line) => {
        const [id, address, windowName, tty, title] = line.split('\t');
        const names = tmux('show-options', '-pt', id).match(/^@\S+/gm) ?? [];
        const options = Object.fromEntries(
          names.map((option) => [option, tmux('show-options', '-pvt', id, option).trimEnd()]),
        );
        return {
          socket,
          id,
          address,
          windowName,
          tty,
          title,
          options,
          text: tmux('capture-pane', '-pJt', id).replace(/ +$/gm, ''),
        };
      });
  });
}

const boot = Math.round(Date.now() - Number.parseFloat(text('/proc/uptime')) * 1000);

function withoutTrees(running, roots) {
  const parents = new Map(running.map(({ pid, parentPid }) => [pid, parentPid]));
  const isInside = (pid) => pid !== undefined && (roots.includes(pid) || isInside(parents.get(pid)));
  return running.filter(({ pid }) => !isInside(pid));
}

/**
 * `roots` are the files and folders to keep. A process's `env` holds only what differs from the box's.
 * The watchers are what is tested, so they are left out with all that they started.
 */
export function capture(roots, env, watcherPids) {
  const kept = files(roots);
  const running = withoutTrees(processes(boot, env), watcherPids);
  const isFolder = (path) => existsSync(path) && statSync(path).isDirectory();
  return {
    folders: [...new Set(roots.flatMap((root) => [root, dirname(root)]))].filter(isFolder),
    files: kept.map(({ path, modifiedAt, content }) => ({ path, modifiedAt, content })),
    processes: running,
    locks: locks(kept, running),
    panes: panes(env),
    pidNamespace: readlinkSync('/proc/self/ns/pid'),
    now: Date.now(),
  };
}
