// `node from-proc.mjs ps|lsof ARGS…`: Apple's tool, over this Linux machine's real processes.
// $STAND_IN_LOG names a file that gets a line for each call, and $STAND_IN_LSOF_MS makes lsof that slow.
import { appendFileSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { lsof, ps } from './apple-tools.mjs';

const [tool, ...args] = process.argv.slice(2);
const boot = Number(/^btime (\d+)/m.exec(readFileSync('/proc/stat', 'utf8'))[1]) * 1000;

function attempt(read, otherwise) {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

function readProcess(pid) {
  const words = (name) => readFileSync(`/proc/${pid}/${name}`, 'utf8').split('\0').filter(Boolean);
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const [state, parentPid, group, , device, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const argv = Number(pid) === process.pid ? [tool, ...args] : words('cmdline');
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

if (process.env.STAND_IN_LOG) appendFileSync(process.env.STAND_IN_LOG, `${tool} ${args.join(' ')}\n`);
if (tool === 'lsof') await sleep(Number(process.env.STAND_IN_LSOF_MS ?? 0));
const pids = readdirSync('/proc').filter((name) => /^\d/.test(name));
const { status, stdout } = { ps, lsof }[tool](
  args,
  pids.flatMap((pid) => attempt(() => readProcess(pid), [])),
);
process.stdout.write(stdout);
process.exitCode = status;
