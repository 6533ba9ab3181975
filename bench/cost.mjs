import { setTimeout as sleep } from 'node:timers/promises';
import { withAgents } from './support/agents.mjs';
import { median, repeat, report, spread } from './support/figures.mjs';
import { A_ROW, fleetwatch, isInstalled, withDashboard } from './support/programs.mjs';
import { environment, store } from './support/stores.mjs';
import { cpuShare, residentMegabytes, settled } from './support/usage.mjs';

const AGENTS = 20;
const SECONDS_TO_SETTLE = 20;

/** Runs `measure` on a dashboard that has read all that there is to read. */
function onceSettled(command, env, measure) {
  return withDashboard(command, env, async (terminal) => {
    await terminal.waitFor((screen) => A_ROW.test(screen) || screen.includes('live0'));
    await settled(terminal.pid);
    await sleep(SECONDS_TO_SETTLE * 1000);
    return measure(terminal.pid);
  });
}

const cpu = (pid) => repeat(3, () => cpuShare(pid, 15));

function reportCpu(what, shares, limit) {
  report(what, spread(shares, '%'), limit && `≤ ${limit}% of a core`, limit && median(shares) <= limit);
}

function reportMemory(what, pid, limit) {
  const [now, peak] = [residentMegabytes(pid), residentMegabytes(pid, 'VmHWM')];
  report(what, `${now.toFixed(0)} MB, at most ${peak.toFixed(0)}`, limit && `≤ ${limit} MB`, limit && now <= limit);
}

export default async function cost() {
  const env = environment(store('usual'));
  await onceSettled(fleetwatch, env, async (pid) => {
    reportCpu('Idle CPU, no agents', await cpu(pid), 0.5);
    reportMemory('Resident memory once settled', pid, 130);
    await withAgents(AGENTS, env, async (agents) => {
      for (const agent of agents) agent.run('make');
      await sleep(SECONDS_TO_SETTLE * 1000);
      reportCpu(`Idle CPU, ${AGENTS} agents each in a silent command`, await cpu(pid), 0.5);
      for (const agent of agents) agent.finish();
      await sleep(SECONDS_TO_SETTLE * 1000);
      reportCpu(`Idle CPU, ${AGENTS} agents between turns`, await cpu(pid), 0.5);
    });
  });
  await onceSettled(fleetwatch, environment(store('large')), (pid) =>
    reportMemory('Resident memory, large store', pid, 200),
  );
  await onceSettled(fleetwatch, environment(store('huge')), (pid) =>
    reportMemory('Resident memory, one transcript of 2 GB', pid, 130),
  );
  if (!isInstalled('fleetwatcher')) return;
  await onceSettled(['fleetwatcher', '--no-model'], env, async (pid) => {
    reportCpu('fleetwatcher: idle CPU', await cpu(pid));
    reportMemory('fleetwatcher: resident memory', pid);
  });
}
