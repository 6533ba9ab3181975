import { setTimeout as sleep } from 'node:timers/promises';
import { withAgents } from './support/agents.mjs';
import { repeat, report } from './support/figures.mjs';
import { withHeapProbe } from './support/programs.mjs';
import { environment, store } from './support/stores.mjs';

const [ROUNDS, UPDATES_A_ROUND] = [5, 20_000];
/** Each call reads a new range. The fold keeps 64 for each of an agent's 97 files, so by now all are at that bound. */
const WARM_UP_ROUNDS = 13;
const FLAT = 1.1;

export default async function heap() {
  const env = environment(store('usual'));
  const all = await withAgents(20, env, (agents) =>
    withHeapProbe([], env, async (terminal, heapMegabytes) => {
      await terminal.waitFor('live0');
      return repeat(WARM_UP_ROUNDS + ROUNDS, async (round) => {
        for (let update = 0; update < UPDATES_A_ROUND; update += agents.length) {
          for (const agent of agents) agent.step();
          await sleep(10);
        }
        agents[0].prompt(`round${round}x`);
        await terminal.waitFor(`round${round}x`);
        return heapMegabytes();
      });
    }),
  );
  const sizes = all.slice(WARM_UP_ROUNDS);
  report(
    'The heap over the first 260,000 updates',
    `${all[0].toFixed(1)} MB, rising to ${all[WARM_UP_ROUNDS - 1].toFixed(1)}`,
  );
  const measured = `${sizes.map((size) => size.toFixed(1)).join(', ')} MB after each 20,000`;
  report('The heap over the next 100,000', measured, 'flat: within 10%', sizes.at(-1) <= sizes[0] * FLAT);
}
