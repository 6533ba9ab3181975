// Picks scenarios, plays each in its own box, and totals the score.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { listScenarios, SCENARIOS } from './catalog.mjs';
import { install } from './install.mjs';

const SCENARIO_TIMEOUT_MS = 300_000;
const NAMESPACES = ['--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
// sh stays as pid 1, so that it reaps the agents that a scenario kills.
const SEAL = [
  'ip link set lo up',
  'mount -t tmpfs home /home',
  'mkdir /home/agents',
  'mount --bind -o ro "$RIG_AGENTS" /home/agents',
  '"$@"; exit $?',
].join(' && ');

const { values: options, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: {
    from: { type: 'string', default: SCENARIOS },
    probe: { type: 'string' },
    before: { type: 'string' },
    as: { type: 'string', default: 'linux' },
    record: { type: 'string' },
    settle: { type: 'string', default: '1' },
    jobs: { type: 'string', default: '1' },
    'fresh-only': { type: 'boolean', default: false },
    'state-only': { type: 'boolean', default: false },
    list: { type: 'boolean', default: false },
  },
});
if (options.record) options.record = resolve(options.record);

function refuse(reason) {
  console.error(`test/live: ${reason}`);
  process.exit(2);
}

/** Prints a scenario's lines together once it ends, so that those of several jobs do not mix. */
async function play(job) {
  const player = [process.execPath, join(import.meta.dirname, 'stage.mjs'), JSON.stringify({ ...options, ...job })];
  const box = spawn('unshare', [...NAMESPACES, 'sh', '-c', SEAL, 'sh', ...player], {
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: SCENARIO_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  const [output, [status, signal]] = await Promise.all([text(box.stdout), once(box, 'exit')]);
  process.stdout.write(signal ? `${output}BROKEN ${job.name}: it ran out of time\n` : output);
  return { name: job.name, lines: output.split('\n'), isBroken: status !== 0 };
}

async function playAll(jobs) {
  const results = [];
  const queue = jobs.values();
  const work = async () => {
    for (const job of queue) results.push(await play(job));
  };
  await Promise.all(Array.from({ length: Number(options.jobs) }, work));
  return results;
}

/** Prints the totals, and says whether all was right. */
function report(results) {
  const verdicts = (lines) => lines.filter((line) => /^(right|maybe|WRONG) /.test(line));
  const judged = verdicts(results.flatMap(({ lines }) => lines));
  const rightWhen = (way) =>
    judged.filter((line) => !line.includes(` [${way}] `) && !line.includes(' [check] ')).length;
  const broken = results.filter(({ isBroken }) => isBroken).length;
  for (const platform of options.as.split(',')) {
    const watched = options['fresh-only'] ? '' : ` fresh and ${rightWhen(`${platform} watched`)} watched`;
    console.log(`${platform}: ${rightWhen(`${platform} fresh`)} of ${judged.length} moments right${watched}`);
  }
  console.log(`${broken} of ${results.length} scenarios did not play`);

  const doubtful = judged.filter((line) => line.startsWith('maybe ')).length;
  if (doubtful > 0) console.log(`${doubtful} of the others were only marked maybe`);

  const failed = results.filter(({ lines, isBroken }) => isBroken || lines.some((line) => line.startsWith('WRONG ')));
  if (failed.length > 0) console.log(`To play again: ${failed.map(({ name }) => name).join(' ')}`);
  return failed.length === 0 && (options.probe === undefined || judged.length > 0);
}

if (!/^[1-9]\d*$/.test(options.jobs)) refuse(`--jobs takes a number from 1 up, not "${options.jobs}"`);
if (!/^(linux|darwin|linux,darwin)$/.test(options.as))
  refuse(`--as takes linux, darwin or linux,darwin, not "${options.as}"`);
const scenarios = await listScenarios(resolve(options.from), filters);
if (scenarios.length === 0) refuse(`no scenario's name starts with ${filters.join(' or ')}; --list shows them`);

if (options.list) {
  for (const { name } of scenarios) console.log(name);
} else {
  const jobs = scenarios.map(({ agents, ...scenario }) => ({
    ...scenario,
    programFolders: agents.flatMap((name) => install(process.env.RIG_AGENTS, name)),
  }));
  process.exitCode = report(await playAll(jobs)) ? 0 : 1;
}
