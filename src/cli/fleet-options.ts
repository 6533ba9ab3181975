import { join } from 'node:path';
import { adapters } from '../adapters/index.ts';
import type { FleetOptions, HostSpec } from '../fleet/options.ts';
import { localSource } from '../source/local.ts';
import type { Context } from './context.ts';
import type { Settings } from './settings.ts';

export async function fleetOptions(settings: Settings, context: Context): Promise<FleetOptions> {
  const { since, patience, refreshEvery, vendors, cache, demo } = settings;
  return {
    hosts: demo
      ? await demoHosts(context)
      : [...localHost(settings, context), ...(await remoteHosts(settings, context))],
    adapters: adapters.filter(({ vendor }) => vendors.includes(vendor)),
    since,
    patience,
    refreshEvery,
    cacheFolder: cache && !demo ? context.folders.cache : undefined,
    ignoreFolder: join(context.folders.state, 'summarizer'),
    now: context.now,
  };
}

function localHost({ local, homes, hooksFolder }: Settings, { env }: Context): HostSpec[] {
  return local ? [{ name: 'local', source: localSource(env), homes, hooksFolder }] : [];
}

async function remoteHosts({ hosts }: Settings, _context: Context): Promise<HostSpec[]> {
  if (hosts.length === 0) return [];
  throw new Error('remote hosts are not built yet');
}

async function demoHosts(_context: Context): Promise<HostSpec[]> {
  throw new Error('the demo is not built yet');
}
