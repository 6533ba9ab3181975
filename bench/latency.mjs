import { setTimeout as sleep } from 'node:timers/promises';
import { withAgents } from './support/agents.mjs';
import { median, quantile, repeat, report, spread, timed } from './support/figures.mjs';
import { A_ROW, fleetwatch, isInstalled, withDashboard } from './support/programs.mjs';
import { environment, store } from './support/stores.mjs';
import { settled } from './support/usage.mjs';

const selectedLine = (screen) => screen.split('\n').findIndex((line) => line.startsWith('›'));

/** The time from a write to its words on screen. The pauses vary, so as not to fall in step with a timer. */
function appends(command, times, write) {
  const env = environment(store('usual'));
  return withAgents(2, env, (agents) =>
    withDashboard(command, env, async (terminal) => {
      await terminal.waitFor('live0');
      await settled(terminal.pid);
      return repeat(times, async (at) => {
        await sleep(300 + ((at * 137) % 700));
        return timed(() => (write(agents, at, `mark${at}x`), terminal.waitFor(`mark${at}x`)));
      });
    }),
  );
}

function keys(size, prepare) {
  return withDashboard(fleetwatch, environment(store(size)), async (terminal) => {
    await terminal.waitFor(A_ROW);
    await prepare?.(terminal.pid);
    return repeat(200, async (at) => {
      await sleep(20);
      const before = selectedLine(terminal.screen());
      return timed(
        () => (
          terminal.type(at % 10 < 5 ? 'j' : 'k'),
          terminal.waitFor((screen) => ![-1, before].includes(selectedLine(screen)))
        ),
      );
    });
  });
}

export default async function latency() {
  const shown = await appends(fleetwatch, 30, (agents, at, text) => agents[at % 2].prompt(text));
  report('An append reaches the screen', spread(shown, ' ms'), '≤ 100 ms', median(shown) <= 100);
  for (const [what, times] of [
    ['A key reaches the screen', await keys('usual', settled)],
    ['The same, while 2 GB of history loads', await keys('huge')],
    ['The same, while the large store loads', await keys('large')],
  ]) {
    const p99 = quantile(times, 0.99);
    report(
      what,
      `${spread(times, ' ms')}, p99 ${p99.toFixed(0)}`,
      '≤ 30 ms, p99 ≤ 60',
      median(times) <= 30 && p99 <= 60,
    );
  }
  if (!isInstalled('fleetwatcher')) return;
  const peer = await appends(['fleetwatcher', '--no-model'], 10, (agents, _at, text) => agents[1].run(text));
  report('fleetwatcher: an append reaches the screen', spread(peer, ' ms'));
}
