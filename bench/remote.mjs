// Remote hosts, through a real sshd on loopback. Both ends share this machine's cores.
import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startRelay } from '../test/support/sshd-relay.mjs';
import { startSshd } from '../test/support/sshd.mjs';
import { withAgents } from './support/agents.mjs';
import { median, quantile, repeat, report, spread, timed } from './support/figures.mjs';
import { A_ROW, fleetwatch, withDashboard } from './support/programs.mjs';
import { environment, scratch, store } from './support/stores.mjs';
import { cpuShare, settled } from './support/usage.mjs';

const IDLE_SECONDS = 30;
const CHORE_SECONDS = 5;
export const ONLY_REMOTE = [...fleetwatch, '--no-local', '--host', 'box'];

/** Runs `use` with a host whose environment is `there`, behind a relay. `here` is an empty home that can reach it. */
export async function withHost(there, network, use) {
  const host = await startSshd({ home: there.HOME, env: there });
  const relay = await startRelay(host.port, network);
  host.configureClient(`Port ${relay.port}`);
  try {
    return await use({ host, relay, here: () => ({ ...environment(scratch()), PATH: host.env.PATH }) });
  } finally {
    relay.stop();
    host.stop();
  }
}

function firstShow() {
  const sessionsOn = (screen) =>
    [...screen.split('\n')[0].matchAll(/[◆✗✓●○·] (\d+)/g)].reduce((sum, [, count]) => sum + Number(count), 0);
  return withHost(environment(store('usual')), { roundTrip: 50 }, ({ here }) =>
    repeat(5, () => {
      const start = performance.now();
      return withDashboard(ONLY_REMOTE, here(), async (terminal) => {
        await terminal.waitFor((screen) => A_ROW.test(screen) && sessionsOn(screen) >= 50);
        return performance.now() - start;
      });
    }),
  );
}

async function costOf(host, relay) {
  const bytes = [];
  const cpu = await repeat(3, async () => {
    const before = relay.bytes;
    const share = await cpuShare(host.pid, IDLE_SECONDS);
    bytes.push((relay.bytes - before) / IDLE_SECONDS);
    return share;
  });
  return { bytes, cpu };
}

/** The pauses vary, so that the writes fall at every point of the polling cycle. */
function live() {
  const there = environment(store('usual'));
  return withAgents(2, there, (agents) =>
    withHost(there, {}, ({ host, relay, here }) =>
      withDashboard(ONLY_REMOTE, here(), async (terminal) => {
        await terminal.waitFor('live0');
        await settled(terminal.pid);
        const appends = await repeat(20, async (at) => {
          await sleep(100 + ((at * 137) % 900));
          return timed(() => (agents[at % 2].prompt(`mark${at}x`), terminal.waitFor(`mark${at}x`)));
        });

        await sleep(5000);
        const idle = await costOf(host, relay);
        const chores = setInterval(() => spawn('sleep', [String(CHORE_SECONDS)]), CHORE_SECONDS * 1000);
        const withChores = await costOf(host, relay).finally(() => clearInterval(chores));

        const arrivals = await repeat(6, async (at) => {
          await sleep(100 + ((at * 1700) % 4500));
          return withAgents(1, there, ([agent]) =>
            timed(() => (agent.prompt(`new${at}x`), terminal.waitFor(`new${at}x`))),
          );
        });
        return { appends, idle, withChores, arrivals };
      }),
    ),
  );
}

/** Twenty hosts share this machine's cores, so each has a tenth of the usual sessions and less history. */
function smallStore() {
  const home = scratch();
  const size = ['--sessions=200', '--recent=200', '--megabytes=10'];
  execFileSync(process.execPath, [join(import.meta.dirname, 'make-store.mjs'), home, ...size]);
  return home;
}

/** Key times on the usual store, with so many remote hosts beside it. The first of them hangs once all are up. */
function keys(count) {
  // By its project and host: with a host down, the list may scroll under a selection that stays on one line.
  const selected = (screen) => /^›.{14}(.{44})/m.exec(screen)?.[1];
  const hosts = Array.from({ length: count }, (_, at) => ['--host', `box${at}`]).flat();
  return withHost(environment(smallStore()), {}, ({ host, relay }) => {
    host.configureClient('Host box0', `Port ${relay.port}`);
    const here = { ...environment(store('usual')), PATH: host.env.PATH };
    return withDashboard([...fleetwatch, ...hosts], here, async (terminal) => {
      await terminal.waitFor(A_ROW);
      await settled(terminal.pid);
      relay.isHung = true;
      // Long enough to span the silence, the outage and a retry.
      return repeat(200, async (at) => {
        await sleep(100);
        const before = selected(terminal.screen());
        const moved = (screen) => ![undefined, before].includes(selected(screen));
        return timed(() => (terminal.type(at % 2 ? 'k' : 'j'), terminal.waitFor(moved)));
      });
    });
  });
}

export default async function remote() {
  const { appends, arrivals, idle, withChores } = await live();
  report('A remote append reaches the screen', spread(appends, ' ms'), '≤ 1,100 ms', Math.max(...appends) <= 1100);
  report(
    'A new remote session reaches the screen',
    spread(arrivals, ' ms'),
    '≤ 5,000 ms',
    Math.max(...arrivals) <= 5000,
  );
  report('An idle host, on the wire', spread(idle.bytes, ' B/s'), '< 1,000 B/s', median(idle.bytes) < 1000);
  report('An idle host, of one of its cores, sshd included', spread(idle.cpu, '%'), '< 1%', median(idle.cpu) < 1);
  report(
    `The same, while another process starts there every ${CHORE_SECONDS} s`,
    `${spread(withChores.bytes, ' B/s')}, ${spread(withChores.cpu, '%')}`,
  );

  const shown = await firstShow();
  report(
    '50 remote sessions first show, at a 50 ms round trip',
    spread(shown, ' ms'),
    '≤ 2,000 ms',
    median(shown) <= 2000,
  );

  const [alone, crowded] = [await keys(0), await keys(20)];
  const withTail = (times) => `${spread(times, ' ms')}, p99 ${quantile(times, 0.99).toFixed(0)}`;
  report('A key, with no remote host', withTail(alone));
  report(
    'A key, with 20 hosts that each list 200 sessions, one of them hung',
    withTail(crowded),
    '≤ 15 ms more',
    median(crowded) - median(alone) <= 15,
  );
}
