// Apple's `ps` and `lsof` as real programs, over this Linux machine's real processes.
import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { lsof, ps } from './apple-tools.mjs';

/** What others have measured on Macs. */
const USUAL_DELAY_MS = { ps: 100, lsof: 150 };
const boot = Number(/^btime (\d+)/m.exec(readFileSync('/proc/stat', 'utf8'))[1]) * 1000;

function attempt(read, otherwise) {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

function readProcess(pid, args) {
  const words = (name) => readFileSync(`/proc/${pid}/${name}`, 'utf8').split('\0').filter(Boolean);
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const [state, parentPid, group, , device, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const argv = words('cmdline');
  // A stand-in shows as the tool that it stands for.
  if (/\/(ps|lsof)$/.test(argv[1] ?? '')) argv.splice(0, 2, argv[1].split('/').at(-1));
  if (statSync(`/proc/${pid}`).uid !== process.getuid() || (argv.length === 0 && state !== 'Z')) return [];
  const openFile = (fd) => ({
    path: readlinkSync(`/proc/${pid}/fd/${fd}`),
    inode: statSync(`/proc/${pid}/fd/${fd}`).ino,
  });
  const isChosen = args.includes('-p') && args[args.indexOf('-p') + 1].split(',').includes(pid);
  return {
    pid: Number(pid),
    parentPid: Number(parentPid),
    group: Number(group),
    argv,
    zombie: state === 'Z',
    startedAt: boot + Number(rest[14]) * 10,
    tty: device === '0' ? undefined : `/dev/pts/${(device & 0xff) | ((device >>> 12) & 0xfff00)}`,
    ...(isChosen && {
      cwd: readlinkSync(`/proc/${pid}/cwd`),
      env: Object.fromEntries(words('environ').map((entry) => entry.split(/=(.*)/s, 2))),
      openFiles: readdirSync(`/proc/${pid}/fd`).flatMap((fd) => attempt(() => openFile(fd), [])),
    }),
  };
}

/**
 * Writes the two programs to these paths. Each only asks this process, since starting Node would take far longer than
 * the real tool does. `log` names a file that gets a line for each call.
 */
export async function serveAppleTools(paths, { log, delays = USUAL_DELAY_MS } = {}) {
  const server = createServer(async (socket) => {
    // A caller that has given up resets the connection, and readline passes that on.
    const lines = createInterface({ input: socket.on('error', () => {}) }).on('error', () => {});
    const line = await new Promise((resolve) => lines.once('line', resolve));
    const [tool, ...args] = line.split(' ');
    if (log) appendFileSync(log, `${line}\n`);
    const pids = readdirSync('/proc').filter((name) => /^\d/.test(name));
    const { status, stdout } = { ps, lsof }[tool](
      args,
      pids.flatMap((pid) => attempt(() => readProcess(pid, args), [])),
    );
    await sleep(delays[tool]);
    socket.end(`${status}\n${stdout}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  for (const [tool, path] of Object.entries(paths)) {
    const ask = `exec 3<>/dev/tcp/127.0.0.1/${server.address().port}; echo "${tool} $*" >&3`;
    writeFileSync(path, `#!/bin/bash\n${ask}; read -r status <&3; cat <&3; exit "$status"\n`, { mode: 0o755 });
  }
}
