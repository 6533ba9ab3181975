import { median, repeat, report, spread } from './support/figures.mjs';
import { A_ROW, bareNode, fleetwatch, isInstalled, timeOf, withDashboard } from './support/programs.mjs';
import { environment, store } from './support/stores.mjs';

/** Each run is paired with a bare Node just before it, so that both meet the same machine. */
async function againstNode(what, limit, times, measure) {
  const pairs = await repeat(times, async () => [await bareNode({}), await measure()]);
  const [floor, took] = [pairs.map(([time]) => time), pairs.map(([, time]) => time)];
  const ratio = median(took) / median(floor);
  const measured = `${ratio.toFixed(1)}×: ${spread(took, ' ms')}, against ${spread(floor, ' ms')}`;
  report(what, measured, limit && `≤ ${limit}× \`node -e 0\``, limit && ratio <= limit);
}

function firstRows(command, size) {
  const env = environment(store(size));
  const start = performance.now();
  return withDashboard(command, env, (terminal) => terminal.waitFor(A_ROW).then(() => performance.now() - start));
}

async function runAgain(what, limit, command) {
  const env = environment(store('usual'));
  await timeOf(command, env);
  await againstNode(what, limit, 15, () => timeOf(command, env));
}

export default async function start() {
  for (const [what, size, limit] of [
    ['First rows, no cache', 'usual', 10],
    ['The same, large store', 'large', 8],
    ['The same, with one transcript of 2 GB', 'huge', 10],
  ]) {
    store(size);
    await againstNode(what, limit, 9, () => firstRows(fleetwatch, size));
  }
  await runAgain('`--json`, run again', 4, [...fleetwatch, '--json']);
  await runAgain('`status`, run again', 4, [...fleetwatch, 'status']);
  if (!isInstalled('fleetwatcher')) return;
  await againstNode('fleetwatcher: first rows', undefined, 5, () => firstRows(['fleetwatcher', '--no-model'], 'usual'));
  await runAgain('fleetwatcher: `--export-json` (tails only)', undefined, [
    'fleetwatcher',
    '--export-json',
    '--no-model',
  ]);
}
