import { setTimeout as sleep } from 'node:timers/promises';
import type { Adapter } from '../../adapters/adapter.ts';
import { watchFleet } from '../../fleet/open.ts';
import type { FleetOptions, HostSpec } from '../../fleet/options.ts';
import { type FleetState, type HostState, type SessionState, withSubagents } from '../../session/state.ts';
import { createInspector } from '../../machine/processes/index.ts';
import { Unreachable } from '../../machine/source/source.ts';
import type { Finding, Section } from './finding.ts';
import { homeFindings } from './homes.ts';
import { hookFindings } from './hooks.ts';
import { hostFindings, outageFinding, type Patient } from './host.ts';
import { sessionFindings } from './sessions.ts';
import { withTilde } from './words.ts';

/** A watch finds out that it must poll only as it starts, which nothing announces. */
const WATCH_START = 1000;

export interface Examination {
  sections: Section[];
  anyHostDown: boolean;
}

/** Watches as the dashboard would, and says of each host and agent what was found and what is missing. */
export async function examine(options: FleetOptions, watchFor = WATCH_START): Promise<Examination> {
  const fleet = watchFleet(options);
  try {
    await fleet.settled();
    await sleep(watchFor);
    await fleet.settled();
    const state = fleet.state();
    const hosts = await Promise.all(options.hosts.map((spec) => examineHost(spec, state, options)));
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
): Promise<Examination> {
  const { name, source } = spec;
  const state = hosts.find((host) => host.name === name) as HostState;
  const section = (title: string, findings: Finding[]): Section => ({
    title,
    findings: findings.map((finding) => ({ ...finding, text: withTilde(finding.text, state.userHome) })),
  });
  const down = (finding: Finding): Examination => ({ sections: [section(name, [finding])], anyHostDown: true });
  if (state.outage) return down(outageFinding(state, state.outage));

  try {
    const machine = await source.connect();
    const patient = { spec, state, machine, inspector: createInspector(source, machine, [], options.now) };
    const sections = [section(name, await hostFindings(patient))];
    for (const adapter of options.adapters) {
      const rows = sessions.filter(({ host, vendor }) => host === name && vendor === adapter.vendor);
      sections.push(section(`${name} · ${adapter.vendor}`, await agentFindings(adapter, patient, rows)));
    }
    return { sections, anyHostDown: false };
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    return down(outageFinding(state, error));
  }
}

async function agentFindings(adapter: Adapter, patient: Patient, rows: readonly SessionState[]): Promise<Finding[]> {
  return [
    ...(await homeFindings(adapter, patient)),
    ...(await hookFindings(adapter, patient)),
    ...sessionFindings(rows, withSubagents(rows)),
  ];
}
