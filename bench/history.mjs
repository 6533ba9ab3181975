// `search` and `usage`, against grep and ccusage.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { withHost } from './remote.mjs';
import { median, repeat, report, spread } from './support/figures.mjs';
import { fleetwatch, isInstalled, timeOf } from './support/programs.mjs';
import { environment, store, transcripts } from './support/stores.mjs';

const RARE_WORD = 'zebrafish';
const SEARCH = [...fleetwatch, 'search', RARE_WORD, '--no-cache'];
const USAGE = [...fleetwatch, 'usage', '--since', 'all'];
const CCUSAGE = ['ccusage', 'daily', '--json', '--offline'];

/** The store's words are all common. This puts a rare one at the end of its largest transcript, and of two old ones. */
function withRareWord(home) {
  const rollouts = transcripts(home).filter(({ path }) => path.includes('/.codex/'));
  const largest = rollouts.reduce((one, other) => (other.size > one.size ? other : one));
  for (const { path, mtime } of [largest, ...rollouts.slice(-2)]) {
    const payload = { type: 'user_message', message: `Feed the ${RARE_WORD}.` };
    appendFileSync(path, `${JSON.stringify({ timestamp: mtime, type: 'event_msg', payload })}\n`);
    utimesSync(path, mtime, mtime);
  }
  return home;
}

function reportRatio(what, ours, theirs, peer, most) {
  if (!theirs) return report(what, `${spread(ours, ' ms')}; ${peer} is not installed`);
  const ratio = median(ours) / median(theirs);
  const measured = `${ratio.toFixed(2)}×: ${spread(ours, ' ms')}, against ${spread(theirs, ' ms')}`;
  report(what, measured, `≤ ${most}× ${peer}`, ratio <= most);
}

function shareOverLink(home) {
  const storeBytes = transcripts(home).reduce((sum, { size }) => sum + size, 0);
  return withHost(environment(home), {}, async ({ relay, here }) => {
    // The relay runs in this process, so the command must not block it.
    const [program, ...args] = [...SEARCH, '--no-local', '--host', 'box'];
    const [status] = await once(spawn(program, args, { env: here(), stdio: 'ignore' }), 'exit');
    if (status !== 0) throw new Error(`the remote search exited ${status}`);
    return (100 * relay.bytes) / storeBytes;
  });
}

function peakMegabytes([node, ...args], env) {
  const note = join(import.meta.dirname, 'support/peak-note.cjs');
  const { status, stderr } = spawnSync(node, ['--require', note, ...args], {
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`${args.join(' ')} exited ${status}: ${stderr}`);
  return Number(/peak (\d+)/.exec(stderr)[1]) / 1e6;
}

export default async function history() {
  const home = withRareWord(store('usual'));
  const hasPeer = isInstalled('ccusage');
  const runs = await repeat(5, async () => {
    const env = environment(home);
    const grep = await timeOf(['grep', '-rli', RARE_WORD, join(home, '.codex'), join(home, '.claude')], env);
    const [search, first, again] = [await timeOf(SEARCH, env), await timeOf(USAGE, env), await timeOf(USAGE, env)];
    return { grep, search, first, again, peer: hasPeer && (await timeOf(CCUSAGE, env)) };
  });
  const times = (name) => runs.map((run) => run[name]);
  reportRatio('`search` for a rare word, no cache', times('search'), times('grep'), '`grep -rli`', 4);
  const share = await shareOverLink(home);
  report("The same on a remote host, of the store's bytes over the link", spread([share], '%'), '< 5%', share < 5);
  reportRatio('`usage --since all`, first run', times('first'), hasPeer && times('peer'), 'ccusage', 2);
  reportRatio('`usage --since all`, run again', times('again'), hasPeer && times('peer'), 'ccusage', 0.5);

  const env = environment(withRareWord(store('large')));
  const peaks = [SEARCH, USAGE, USAGE].map((command) => peakMegabytes(command, env));
  const measured = peaks.map((peak) => spread([peak], ' MB')).join(', ');
  report(
    'Peak memory on the large store: `search`, `usage`, `usage` again',
    measured,
    '≤ 300 MB',
    Math.max(...peaks) <= 300,
  );
}
