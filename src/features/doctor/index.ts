import { setTimeout as sleep } from 'node:timers/promises';
import type { Adapter } from '../../adapters/adapter.ts';
import { watchFleet } from '../../fleet/open.ts';
import type { FleetOptions, HostSpec } from '../../fleet/options.ts';
import { type FleetState, type HostState, withSubagents } from '../../session/state.ts';
import { createInspector } from '../../machine/processes/index.ts';
import { Unreachable } from '../../machine/source/source.ts';
import { type Finding, type ReportSection, withTilde } from './report.ts';
import { homeFindings } from './homes.ts';
import { hostFindings, outageFinding, type ReachedHost } from './host.ts';
import { sessionFindings } from './sessions.ts';

/** A watch learns that it must poll only once it has started, and no event says so. It gets this long to find out. */
const WATCH_START_MS = 1000;

/** A check that another feature adds, for each agent on each host. */
type AgentCheck = (adapter: Adapter, host: ReachedHost) => Promise<Finding[]>;

export interface Examination {
  sections: ReportSection[];
  anyHostDown: boolean;
}

/** Watches as the dashboard would, and says of each host and agent what was found and what is missing. */
export async function examine(
  options: FleetOptions,
  checks: readonly AgentCheck[],
  watchMs = WATCH_START_MS,
): Promise<Examination> {
  const fleet = watchFleet(options);
  try {
    await fleet.settled();
    await sleep(watchMs);
    // One that is down is being dialled again by now, which could take as long once more.
    const up = fleet.state().hosts.filter(({ link }) => link === 'up');
    await Promise.all(up.map(({ name }) => fleet.shown(name)));
    const state = fleet.state();
    const hosts = await Promise.all(options.hosts.map((spec) => examineHost(spec, state, options, checks)));
    return {
      sections: hosts.flatMap(({ sections }) => sections),
      anyHostDown: hosts.some(({ anyHostDown }) => anyHostDown),
    };
  } finally {
    fleet.close();
  }
}

async function examineHost(
  spec: HostSpec,
  { hosts, sessions }: FleetState,
  options: FleetOptions,
  checks: readonly AgentCheck[],
): Promise<Examination> {
  const { name, source } = spec;
  const state = hosts.find((other) => other.name === name) as HostState;
  const section = (title: string, findings: Finding[]): ReportSection => ({
    title,
    findings: findings.map((finding) => ({ ...finding, text: withTilde(finding.text, state.userHome) })),
  });
  const down = (finding: Finding): Examination => ({ sections: [section(name, [finding])], anyHostDown: true });
  if (state.outage) return down(outageFinding(state, state.outage));

  try {
    const machine = await source.connect();
    const host = { spec, state, machine, inspector: createInspector(source, machine, [], options.now) };
    const sections = [section(name, await hostFindings(host))];
    const absent: Finding[] = [];
    for (const adapter of options.adapters) {
      const rows = sessions.filter((row) => row.host === name && row.vendor === adapter.vendor);
      const findings = await Promise.all([homeFindings, ...checks].map((check) => check(adapter, host)));
      findings.push(sessionFindings(rows, withSubagents(rows)));
      const all = findings.flat();
      const hasHome = state.homes.some(({ vendor, exists }) => vendor === adapter.vendor && exists);
      if (hasHome || rows.length > 0 || all.some(({ advice }) => advice))
        sections.push(section(`${name} · ${adapter.vendor}`, all));
      else
        absent.push(
          ...all.filter(({ topic }) => topic === 'looked in').map(({ text }) => ({ topic: adapter.vendor, text })),
        );
    }
    if (absent.length > 0)
      sections.push(section(`${name} · not found`, sections.length > 1 ? namesOnly(absent) : absent));
    return { sections, anyHostDown: false };
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    return down(outageFinding(state, error));
  }
}

/** Most people have two or three of the agents. Once any is found, the folders of the rest are only clutter. */
function namesOnly(absent: readonly Finding[]): Finding[] {
  return [
    { topic: 'agents', text: [...new Set(absent.map(({ topic }) => topic))].join(', ') },
    { topic: 'where', text: 'fleetwatch doctor --vendors NAME says where it looked' },
  ];
}
