import type { HostState } from '../fleet/state.ts';
import type { Context } from './context.ts';
import { EXIT } from './failure.ts';

/** Names each host that is down on stderr, and gives the exit code of a command that has printed what it has. */
export function reportOutages(context: Context, hosts: readonly Pick<HostState, 'name' | 'outage'>[]): number {
  const down = hosts.flatMap(({ name, outage }) => (outage ? [{ name, ...outage }] : []));
  for (const { name, message, detail } of down) context.warn(`${name} is down: ${message}${detail && ` (${detail})`}`);
  return down.length > 0 ? EXIT.hostDown : EXIT.ok;
}
