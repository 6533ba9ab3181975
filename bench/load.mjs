// A busy fleet. Speed and CPU are measured in one run, since either can be bought with the other.
import { setTimeout as sleep } from 'node:timers/promises';
import { withAgents } from './support/agents.mjs';
import { median, repeat, report, spread, timed } from './support/figures.mjs';
import { fleetwatch, withDashboard } from './support/programs.mjs';
import { environment, store } from './support/stores.mjs';
import { cpuShare, settled } from './support/usage.mjs';

const [WRITERS, RECORDS_A_SECOND, IDLE_AGENTS] = [20, 5, 200];
const [SAMPLES, SECONDS_A_SAMPLE] = [3, 12];

/** Runs `measure` on a dashboard that has read all that there is to read, beside so many agents in mid-turn. */
function withFleet(count, flags, measure) {
  const env = environment(store('usual'));
  return withAgents(count, env, (agents) =>
    withDashboard([...fleetwatch, ...flags], env, async (terminal) => {
      await terminal.waitFor(/live\d/);
      await settled(terminal.pid);
      return measure(agents, terminal);
    }),
  );
}

/** The first two agents, a Codex and a Claude, are the quiet ones. Every three seconds or so, one prompts or asks. */
async function whileWriting([codex, claude, ...writers], terminal) {
  const [appends, waits] = [[], []];
  let [turn, isOver] = [0, false];
  const writer = setInterval(() => writers[turn++ % WRITERS].step(), 1000 / (WRITERS * RECORDS_A_SECOND));
  const reachScreen = (text, write) => timed(() => (write(text), terminal.waitFor(text)));

  async function probe() {
    for (let at = 0; !isOver; at++) {
      // The pauses vary, so as not to fall in step with a timer.
      await sleep(2500 + ((at * 137) % 900));
      if (at % 2) appends.push(await reachScreen(`mark${at}x`, (text) => codex.prompt(text)));
      else {
        waits.push(await reachScreen(`ask${at}x`, (text) => claude.ask(text)));
        await sleep(500);
        claude.allow();
      }
    }
  }

  await sleep(5000);
  const measuring = repeat(SAMPLES, () => cpuShare(terminal.pid, SECONDS_A_SAMPLE)).finally(() => (isOver = true));
  const [cpu] = await Promise.all([measuring, probe()]).finally(() => clearInterval(writer));
  return { appends, waits, cpu };
}

export default async function load() {
  for (const { setting, flags, limit } of [
    { setting: `${WRITERS} agents each write ${RECORDS_A_SECOND} records a second`, flags: [], limit: 5 },
    { setting: 'The same with 2,000 sessions listed', flags: ['--since', 'all'], limit: 6.5 },
  ]) {
    const { appends, waits, cpu } = await withFleet(WRITERS + 2, flags, whileWriting);
    report(`${setting}: a new wait reaches the screen`, spread(waits, ' ms'), '≤ 50 ms', median(waits) <= 50);
    report("… a quiet session's append does", spread(appends, ' ms'), '≤ 50 ms', median(appends) <= 50);
    report('… CPU in that same run', spread(cpu, '%'), `≤ ${limit}% of a core`, median(cpu) <= limit);
  }
  const idle = await withFleet(IDLE_AGENTS, [], async (agents, { pid }) => {
    for (const agent of agents) agent.finish();
    await sleep(10_000);
    return repeat(SAMPLES, () => cpuShare(pid, SECONDS_A_SAMPLE));
  });
  report(`Idle CPU, ${IDLE_AGENTS} live agents`, spread(idle, '%'), '≤ 2% of a core', median(idle) <= 2);
}
