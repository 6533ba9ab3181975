import { InvalidArgumentError } from 'commander';
import { adapters } from '../adapters/index.ts';

// Each parser serves a flag, a variable and a key of the config file, and throws what it expected.

export interface RemoteHost {
  name: string;
  target: string;
}

export const VENDORS = adapters.map(({ vendor }) => vendor);
export const DEFAULT_SINCE = { fleet: '3d', audit: '30d' };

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

/** `name` or `name=user@target`, between commas. `local` is watched anyway. */
export function parseHosts(list: string, earlier: readonly RemoteHost[] = []): RemoteHost[] {
  const hosts = [...earlier];
  for (const item of items(list).filter((name) => name.toLowerCase() !== 'local')) {
    const [name = '', target = name, ...rest] = item.split('=').map((part) => part.trim());
    if (rest.length > 0 || ![name, target].every((word) => /^(?!-)[^\s\p{C}]+$/u.test(word))) {
      expected('a host as name or name=user@target, with no spaces and no leading -');
    }
    const namesake = hosts.find((host) => host.name === name);
    if (name.toLowerCase() === 'local' || (namesake && namesake.target !== target)) {
      expected(`a name for each host, but ${name} is taken`);
    }
    if (!namesake) hosts.push({ name, target });
  }
  return hosts;
}
