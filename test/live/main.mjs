// Picks scenarios, plays each in its own box, and totals the score.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const { values: options, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: {
    from: { type: 'string', default: join(import.meta.dirname, 'scenarios') },
    probe: { type: 'string' },
    before: { type: 'string' },
    record: { type: 'string' },
    settle: { type: 'string', default: '1' },
    'state-only': { type: 'boolean', default: false },
    list: { type: 'boolean', default: false },
  },
});
if (options.record) options.record = resolve(options.record);

const SEAL = [
  'ip link set lo up',
  'mount -t tmpfs home /home',
  'mkdir /home/agents',
  'mount --bind -o ro "$RIG_AGENTS" /home/agents',
  'exec "$@"',
].join(' && ');
const total = { right: 0, wrong: 0, broken: 0 };

for (const file of readdirSync(options.from)
  .filter((name) => name.endsWith('.mjs'))
  .sort()) {
  const path = resolve(options.from, file);
  for (const key of Object.keys((await import(path)).default)) {
    const name = `${basename(file, '.mjs')}/${key}`;
    if (filters.length > 0 && !filters.some((filter) => name.startsWith(filter))) continue;
    if (options.list) console.log(name);
    else play({ ...options, path, key, name });
  }
}

function play(job) {
  const box = ['--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc', 'sh', '-c', SEAL, 'sh'];
  // sh stays as pid 1, so that it reaps the agents that a scenario kills.
  const player = [
    'sh',
    '-c',
    '"$@"; exit $?',
    'sh',
    process.execPath,
    join(import.meta.dirname, 'stage.mjs'),
    JSON.stringify(job),
  ];
  const { stdout, status } = spawnSync('unshare', [...box, ...player], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: 300_000,
    killSignal: 'SIGKILL',
  });
  process.stdout.write(stdout);
  total.right += stdout.match(/^right /gm)?.length ?? 0;
  total.wrong += stdout.match(/^WRONG /gm)?.length ?? 0;
  if (status !== 0) total.broken += 1;
}

if (!options.list) {
  console.log(`${total.right} of ${total.right + total.wrong} moments right, ${total.broken} scenarios did not play`);
  const unjudged = options.probe !== undefined && total.right === 0;
  process.exitCode = total.wrong + total.broken > 0 || unjudged ? 1 : 0;
}
