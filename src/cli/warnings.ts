import type { Fleet } from '../fleet/fleet.ts';
import { type HostState, warningsOf } from '../session/state.ts';
import type { Session } from '../session/session.ts';
import { counted } from '../text/counts.ts';
import type { Context } from './context.ts';
import { EXIT } from './failure.ts';

/** Names on stderr each host that is down or partly unreadable, and gives the exit code of a command that has printed what it has. */
export function reportOutages(
  context: Context,
  hosts: readonly Pick<HostState, 'name' | 'outage' | 'homes'>[],
): number {
  for (const warning of hosts.flatMap(warningsOf)) context.warn(warning);
  const down = hosts.flatMap(({ name, outage }) => (outage ? [{ name, ...outage }] : []));
  for (const { name, message, detail } of down) context.warn(`${name} is down: ${message}${detail && ` (${detail})`}`);
  return down.length > 0 ? EXIT.hostDown : EXIT.ok;
}

/** For a command that keeps watching: says so once when a host goes down, and once when it is back. */
export function warnOfOutages(context: Context, fleet: Pick<Fleet, 'state' | 'subscribe'>): void {
  const down = new Set<string>();
  let said: string[] = [];
  function look(): void {
    const warnings = fleet.state().hosts.flatMap(warningsOf);
    for (const warning of warnings) if (!said.includes(warning)) context.warn(warning);
    said = warnings;
    for (const host of fleet.state().hosts) {
      if (host.link === 'up' && down.delete(host.name)) context.warn(`${host.name} is back`);
      if (host.link !== 'down' || down.has(host.name)) continue;
      down.add(host.name);
      reportOutages(context, [{ ...host, homes: [] }]);
    }
  }
  look();
  fleet.subscribe(look);
}

/** Says what an exported record lacks. */
export function warnOfDamage(context: Context, { warning, badLines }: Session): void {
  if (warning) context.warn(warning);
  else if (badLines > 0) context.warn(`skipped ${counted(badLines, 'line')} that could not be read`);
}
