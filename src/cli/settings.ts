import { existsSync } from 'node:fs';
import type { FleetOptions } from '../fleet/options.ts';
import type { Config } from './config.ts';
import type { Surroundings } from './context.ts';
import { EXIT, Failure } from './failure.ts';
import type { Flags } from './flags.ts';
import { parseHosts, parseSeconds, parseSince, parseVendors, type Remote, VENDORS } from './values.ts';

/** What the flags, the environment and the config file come to, in that order of rank. */
export interface Settings extends Pick<FleetOptions, 'since' | 'patience' | 'refreshEvery'> {
  vendors: readonly string[];
  hosts: readonly Remote[];
  local: boolean;
  demo: boolean;
  cache: boolean;
  /** By vendor, the homes to read on this machine in place of the usual one. */
  homes: Record<string, string[]>;
  hooksFolder?: string;
  /** Absent while notices are off. */
  notify?: Omit<NonNullable<Config['notify']>, 'enabled'>;
  /** Absent while summaries are off. */
  summary?: { command: string[]; all: boolean };
  configFile: string;
}

export async function resolveSettings(
  flags: Flags,
  { env, home }: Pick<Surroundings, 'env' | 'home'>,
  configFile: string,
): Promise<Settings> {
  const file: Config = existsSync(configFile) ? (await import('./config.ts')).readConfig(configFile, home) : {};

  function variable<Value>(name: string, parse: (text: string) => Value): Value | undefined {
    const text = env[`FLEETWATCHER_${name}`]?.trim();
    try {
      return text ? parse(text) : undefined;
    } catch (error) {
      throw new Failure(`FLEETWATCHER_${name}='${text}' is invalid. ${(error as Error).message}`, EXIT.usage);
    }
  }

  const hosts = flags.host ?? variable('HOSTS', parseHosts) ?? file.hosts ?? [];
  const local = flags.local ?? file.local ?? true;
  if (!local && hosts.length === 0 && !flags.demo) {
    const cause = flags.local === false ? '--no-local' : `${configFile}: local = false`;
    throw new Failure(`${cause} leaves nothing to read: name a machine with --host`, EXIT.usage);
  }
  const summaryCommand = flags.model === false || env.FLEETWATCHER_NO_MODEL ? undefined : file.summary?.command;

  return {
    since: flags.since ?? variable('MAX_AGE', parseSeconds) ?? file.since ?? parseSince('3d'),
    vendors: flags.vendors ?? variable('VENDORS', parseVendors) ?? file.vendors ?? VENDORS,
    hosts,
    local,
    demo: flags.demo ?? false,
    cache: flags.cache ?? true,
    homes: file.homes ?? {},
    hooksFolder: file.hooks_folder,
    patience: { doubtAfter: variable('ACTIVE_WINDOW', parseSeconds), doneAfter: variable('DONE_AFTER', parseSeconds) },
    refreshEvery: variable('REFRESH', parseSeconds),
    notify: (flags.notify ?? file.notify?.enabled) ? (file.notify ?? {}) : undefined,
    summary: summaryCommand && { command: summaryCommand, all: flags.summarizeAll ?? file.summary?.all ?? false },
    configFile,
  };
}
