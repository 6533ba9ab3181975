// An agent that can run commands could run `fleetwatch answer`, and so approve its own request or another agent's.
// This stops one that tries. It is no wall: a process outside a sandbox can do all that its user can.
import { resolve } from 'node:path';
import type { Adapter } from '../../adapters/adapter.ts';
import { argumentsTo } from '../../adapters/liveness/agents.ts';
import { homesOn, type HostSpec } from '../../fleet/options.ts';
import { createInspector } from '../../machine/processes/index.ts';
import type { Process } from '../../machine/processes/inspector.ts';
import { type SessionState, withSubagents } from '../../session/state.ts';

/** `host` is this machine and `adapters` are all of them, whatever the flags leave out. Gives the agent's vendor. */
export async function findAgentAbove(
  pid: number,
  host: HostSpec,
  adapters: readonly Adapter[],
  sessions: readonly SessionState[],
): Promise<string | undefined> {
  const machine = await host.source.connect();
  const inspector = createInspector(host.source, machine, []);
  const ancestors = lineAbove(pid, (await inspector.processes()) ?? []);
  const live = withSubagents(sessions).filter((state) => state.host === host.name && state.verdict.state !== 'done');
  const held = live.find(({ presence }) => ancestors.some((ancestor) => ancestor.pid === presence.pid));
  if (held) return held.vendor;

  // Codex's commands run beneath its daemon, whose pid is on no row.
  const details = await inspector.details(ancestors);
  for (const { adapter, path } of homesOn(host, machine, adapters)) {
    const usesHome = ({ pid: ancestor, argv }: Process): boolean => {
      const { env = {}, cwd = '/' } = details.get(ancestor) ?? {};
      const home = resolve(cwd, adapter.home({ home: env.HOME ?? machine.home, env }));
      return argumentsTo({ command: adapter.vendor }, argv) !== undefined && home === path;
    };
    if (ancestors.some(usesHome)) return adapter.vendor;
  }

  // A command that has detached itself, or is in a sandbox, cannot see its ancestors. It still has their environment.
  for (const { vendor, answering } of adapters) {
    const id = machine.env[(await answering?.())?.sessionVariable ?? ''];
    if (id && (live.some((state) => state.id === id) || (await isInWatchedHome(vendor, id)))) return vendor;
  }
  return undefined;

  async function isInWatchedHome(vendor: string, id: string): Promise<boolean> {
    const homes = homesOn(host, machine, adapters).filter(({ adapter }) => adapter.vendor === vendor);
    const folders = await host.source.walk(homes.map(({ adapter, path }) => `${path}/${adapter.folders[0]}`));
    return folders.some((files) => files?.some(({ path }) => path.includes(id)));
  }
}

function lineAbove(pid: number, processes: readonly Process[]): Process[] {
  const byPid = new Map(processes.map((process) => [process.pid, process]));
  const line = new Set<Process>();
  // The table is not read in one instant, so a reused pid can make a loop.
  for (let next = byPid.get(pid); next && !line.has(next); next = byPid.get(next.parentPid)) line.add(next);
  return [...line].slice(1);
}
