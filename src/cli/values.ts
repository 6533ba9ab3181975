import { InvalidArgumentError } from 'commander';
import { adapters } from '../adapters/index.ts';
import { type HostAddress, parseTarget } from '../machine/transports/index.ts';

// Each parser serves a flag, a variable and a key of the config file, and throws what it expected.

export type RemoteHost = HostAddress & { name: string };

export const VENDORS = adapters.map(({ vendor }) => vendor);
export const DEFAULT_SINCE = { fleet: '3d', history: '30d' };

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1e3, m: 60e3, h: 3600e3, d: 86_400e3, w: 604_800e3 };
/** The longest that Node's timers can wait. */
const MAX_TIMEOUT_MS = 24 * 86_400e3;

function expected(what: string): never {
  throw new InvalidArgumentError(`Expected ${what}.`);
}

function milliseconds(text: string): number | undefined {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?(ms|[smhdw])$/.exec(text.trim().toLowerCase()) ?? [];
  return Number(amount) * (UNIT_MS[unit] ?? 0) || undefined;
}

export function parseSince(text: string): number {
  if (text.trim().toLowerCase() === 'all') return Infinity;
  return milliseconds(text) ?? expected('a length of time such as 90m, 12h or 3d, or all');
}

/** A bare number is seconds, as for timeout(1). */
export function parseTimeout(text: string): number {
  const timeout = milliseconds(text) ?? milliseconds(`${text}s`) ?? Infinity;
  return timeout <= MAX_TIMEOUT_MS ? timeout : expected('a length of time such as 30s, 5m or 2h, up to 24d');
}

export function parseSeconds(text: string): number {
  return Number(text) > 0 ? Number(text) * 1000 : expected('a number of seconds above 0');
}

export function parsePort(text: string): number {
  return /^\d+$/.test(text) && Number(text) <= 65_535 ? Number(text) : expected('a port from 0 to 65535');
}

function items(list: string): string[] {
  return list
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

export function parseVendors(list: string): string[] {
  const names = items(list.toLowerCase());
  const known = names.length > 0 && names.every((name) => VENDORS.includes(name));
  return known ? names : expected(`some of ${VENDORS.join(', ')}`);
}

const HOST_WORD = /^(?!-)[^\s\p{C}]+$/u;

/** `target` or `name=target`, between commas. `local` is watched anyway. */
export function parseHosts(list: string, earlier: readonly RemoteHost[] = []): RemoteHost[] {
  let hosts = [...earlier];
  for (const item of items(list).filter((name) => name.toLowerCase() !== 'local')) {
    const [first = '', second, ...rest] = item.split('=').map((part) => part.trim());
    const target = second ?? first;
    if (rest.length > 0 || ![first, target].every((word) => HOST_WORD.test(word))) {
      expected('a host as name or name=user@target, with no spaces and no leading -');
    }
    if (!parseTarget(target).isValid) expected('docker://NAME, docker://*, podman://NAME or kubectl://[NAMESPACE/]POD');
    hosts = withHost(hosts, { name: second === undefined ? usualName(target) : first, target });
  }
  return hosts;
}

/** `name=command`, where the command runs its further arguments somewhere else. */
export function parseExec(text: string, earlier: readonly RemoteHost[] = []): RemoteHost[] {
  const [name = '', command = ''] = text.split(/=(.*)/s).map((part) => part.trim());
  const isValid = HOST_WORD.test(name) && !name.includes(',') && command !== '' && !/[\r\n\0]/.test(command);
  return isValid ? withHost(earlier, { name, command }) : expected("NAME=COMMAND, such as 'vm=limactl shell default'");
}

/** The text that parses to this host. */
export function entryOf({ name, target, command }: RemoteHost): string {
  return target !== undefined && name === usualName(target) ? target : `${name}=${target ?? command}`;
}

/** A container or pod goes by its own name. */
function usualName(target: string): string {
  const { scheme, address } = parseTarget(target);
  return scheme === 'ssh' || address === '*' ? target : address.replace(/.*[@/]/, '');
}

export function withHost(hosts: readonly RemoteHost[], host: RemoteHost): RemoteHost[] {
  const namesake = hosts.find(({ name }) => name === host.name);
  if (host.name.toLowerCase() === 'local' || (namesake && entryOf(namesake) !== entryOf(host)))
    expected(`a name for each host, but ${host.name} is taken`);
  return namesake ? [...hosts] : [...hosts, host];
}
