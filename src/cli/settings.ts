import { join, resolve } from 'node:path';
import { adapters } from '../adapters/index.ts';
import type { Protocol } from '../features/notify/protocols.ts';
import type { FleetOptions } from '../fleet/options.ts';
import type { PriceSettings } from '../session/pricing/prices.ts';
import type { Rates } from '../session/pricing/rates.ts';
import type { ReviewSettings } from '../features/review/reviews.ts';
import type { Config } from './config.ts';
import { EXIT, Failure } from './failure.ts';
import type { Flags } from './flags.ts';
import type { ProcessIo } from './process-io.ts';
import {
  DEFAULT_SINCE,
  parseHosts,
  parseSeconds,
  parseSince,
  parseVendors,
  type RemoteHost,
  VENDORS,
  withHost,
} from './values.ts';

/** fleetwatch's own folders, which need not exist. */
export type OwnFolders = Record<'config' | 'cache' | 'state', string>;

/** A flag wins over the environment, and the environment over the config file. */
export interface Settings extends Pick<FleetOptions, 'since' | 'timeouts' | 'stalledAfter' | 'refreshEvery'> {
  vendors: readonly string[];
  hosts: readonly RemoteHost[];
  /** Does not wait for the containers of a `docker://*` to be listed, since the engine may be slow or hung. */
  findsContainersLater?: boolean;
  local: boolean;
  demo: boolean;
  cache: boolean;
  /** Nothing is written to an agent, and no agent is asked for its requests. */
  readOnly: boolean;
  /** By vendor, the homes to read on this machine in place of the usual one. */
  homes: Record<string, string[]>;
  hooksFolder?: string;
  /** Absent while notices are off. */
  notify?: { command?: string; via?: Protocol };
  /** Absent while summaries are off. */
  summary?: { command: string; all: boolean };
  mouse: boolean;
  review: ReviewSettings;
  configFile: string;
}

export function resolveSettings(
  flags: Flags,
  { env, home }: Pick<ProcessIo, 'env' | 'home'>,
  file: Config,
  configFile: string,
): Settings {
  function variable<Value>(name: string, parse: (text: string) => Value): Value | undefined {
    const text = env[`FLEETWATCHER_${name}`]?.trim();
    try {
      return text ? parse(text) : undefined;
    } catch (error) {
      throw new Failure(`FLEETWATCHER_${name}='${text}' is invalid. ${(error as Error).message}`, EXIT.usage);
    }
  }

  const hosts = chooseHosts(flags, variable('HOSTS', parseHosts), file);
  const local = flags.local ?? file.local ?? true;
  if (!local && hosts.length === 0 && !flags.demo) {
    const cause = flags.local === false ? '--no-local' : `${configFile}: local = false`;
    throw new Failure(`${cause} leaves nothing to read: name a machine with --host`, EXIT.usage);
  }
  const summaryCommand =
    flags.model === false || env.FLEETWATCHER_NO_MODEL ? undefined : (flags.summaryCommand ?? file.summary?.command);
  const notices = { command: flags.notifyCommand ?? file.notify?.command, via: file.notify?.via };

  return {
    since: flags.since ?? variable('MAX_AGE', parseSeconds) ?? file.since ?? parseSince(DEFAULT_SINCE.fleet),
    vendors: flags.vendors ?? variable('VENDORS', parseVendors) ?? file.vendors ?? VENDORS,
    hosts,
    local,
    demo: flags.demo ?? false,
    cache: flags.cache ?? true,
    readOnly: file.read_only ?? false,
    homes: agentHomes(file, { env, home }),
    hooksFolder: file.hooks_folder && expand(file.hooks_folder, home),
    timeouts: { doubtAfter: variable('ACTIVE_WINDOW', parseSeconds), doneAfter: variable('DONE_AFTER', parseSeconds) },
    stalledAfter: variable('STALLED_AFTER', parseSeconds) ?? file.stalled_after,
    refreshEvery: variable('REFRESH', parseSeconds),
    notify: (flags.notify ?? file.notify?.enabled) ? notices : undefined,
    summary: summaryCommand
      ? { command: summaryCommand, all: flags.summarizeAll ?? file.summary?.all ?? false }
      : undefined,
    mouse: flags.mouse ?? file.mouse ?? true,
    review: { command: file.review?.command, pullRequests: file.review?.pull_requests },
    configFile,
  };
}

/** `--host` and `--exec` make one list, which replaces the file's. */
function chooseHosts(flags: Flags, fromVariable: RemoteHost[] | undefined, file: Config): RemoteHost[] {
  const lists =
    (flags.host ?? flags.exec) ? [flags.host, flags.exec] : fromVariable ? [fromVariable] : [file.hosts, file.exec];
  try {
    return lists.flatMap((list) => list ?? []).reduce<RemoteHost[]>(withHost, []);
  } catch (error) {
    throw new Failure((error as Error).message, EXIT.usage);
  }
}

function agentHomes({ agents = {} }: Config, user: Pick<ProcessIo, 'env' | 'home'>): Settings['homes'] {
  const homes: Settings['homes'] = {};
  for (const adapter of adapters) {
    const agent = agents[adapter.vendor];
    if (!agent) continue;
    const moved = user.env[adapter.homeVariable] ? undefined : agent.home;
    const paths = [moved ?? adapter.home(user), ...(agent.extra_homes ?? [])];
    homes[adapter.vendor] = [...new Set(paths.map((path) => expand(path, user.home)))];
  }
  return homes;
}

function expand(path: string, home: string): string {
  return resolve(path.startsWith('~') ? join(home, path.slice(1)) : path);
}

export function ownPrices({ prices = {} }: Config): PriceSettings['own'] {
  const entries = Object.entries(prices).map(([model, given]): [string, Rates] => {
    const {
      input,
      output,
      cached,
      cache_write: cacheWrite,
      cache_write_1h: cacheWrite1h,
      fast_multiplier: fast,
    } = given;
    return [model.trim().toLowerCase(), { input, output, cached, cacheWrite, cacheWrite1h, fast }];
  });
  return Object.fromEntries(entries);
}
