import { posix } from 'node:path';
import type { Adapter } from '../adapters/adapter.ts';
import type { Machine } from '../machine/source/source.ts';
import type { HostSpec } from './options.ts';

/** The agent homes to read on a host. A leading `~/` is that host's user's home. */
export function homesOn(
  host: HostSpec,
  machine: Machine,
  adapters: readonly Adapter[],
): { adapter: Adapter; path: string }[] {
  return adapters.flatMap((adapter) => {
    const paths = host.homes?.[adapter.vendor] ?? [adapter.home(machine)];
    return [...new Set(paths.map((path) => resolveOn(machine, path)))].map((path) => ({ adapter, path }));
  });
}

export function hooksFolderOn(host: HostSpec, machine: Machine): string {
  return resolveOn(machine, host.hooksFolder ?? `${machine.env.XDG_STATE_HOME || '~/.local/state'}/fleetwatch/hooks`);
}

function resolveOn(machine: Machine, path: string): string {
  return posix.resolve(path.replace(/^~(?=\/|$)/, () => machine.home));
}
