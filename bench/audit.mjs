import { join } from 'node:path';
import { median, repeat, report, spread } from './support/figures.mjs';
import { fleetwatch, isInstalled, timeOf } from './support/programs.mjs';
import { environment, store } from './support/stores.mjs';

const AUDIT = [...fleetwatch, 'audit', '--since', 'all'];
const PLAIN_LOOP = [process.execPath, join(import.meta.dirname, 'support/plain-loop.mjs')];
const CCUSAGE = ['ccusage', 'daily', '--json', '--offline'];

export default async function audit() {
  const hasPeer = isInstalled('ccusage');
  const runs = await repeat(5, async () => {
    const env = environment(store('usual'));
    const [loop, first, again] = [await timeOf(PLAIN_LOOP, env), await timeOf(AUDIT, env), await timeOf(AUDIT, env)];
    return { loop, first, again, peer: hasPeer ? await timeOf(CCUSAGE, env) : undefined };
  });
  const [loop, first, again, peer] = ['loop', 'first', 'again', 'peer'].map((name) => runs.map((run) => run[name]));
  const ratio = median(first) / median(loop);
  const measured = `${ratio.toFixed(2)}×: ${spread(first, ' ms')}, against ${spread(loop, ' ms')}`;
  report('`audit --since all`, first run', measured, '≤ 1.5× a tight loop that parses every line', ratio <= 1.5);
  const against = hasPeer ? `against ${spread(peer, ' ms')}` : 'ccusage is not installed';
  report(
    '`audit --since all`, run again',
    `${spread(again, ' ms')}, ${against}`,
    'faster than ccusage',
    hasPeer ? median(again) < median(peer) : undefined,
  );
}
