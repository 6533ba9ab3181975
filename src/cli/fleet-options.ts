import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { adapters } from '../adapters/index.ts';
import type { FleetOptions, HostSpec } from '../fleet/options.ts';
import { localSource } from '../machine/source/local.ts';
import { sshTransport } from '../machine/transports/ssh.ts';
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
    ignoreFolder: summaryFolder(settings, context),
    now: context.now,
  };
}

/** The summary command runs in a folder of its own, by which its sessions are known. Agents record the real path. */
function summaryFolder({ summary }: Settings, { folders }: Context): string | undefined {
  const folder = join(folders.state, 'summarizer');
  if (summary) mkdirSync(folder, { recursive: true, mode: 0o700 });
  return existsSync(folder) ? realpathSync(folder) : undefined;
}

function localHost({ local, homes, hooksFolder }: Settings, { env, workerScript }: Context): HostSpec[] {
  return local ? [{ name: 'local', source: localSource(env), homes, hooksFolder, workerScript }] : [];
}

async function remoteHosts({ hosts }: Settings, { env, now }: Context): Promise<HostSpec[]> {
  if (hosts.length === 0) return [];
  const { remoteSource } = await import('../machine/source/remote/index.ts');
  return hosts.map(({ name, target }) => {
    const transport = sshTransport(target);
    return { name, transport, source: remoteSource(transport, { env, now }) };
  });
}

async function demoHosts({ now }: Context): Promise<HostSpec[]> {
  const demo = await import('../features/demo/index.ts');
  return demo.demoHosts(adapters, now);
}
