import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { adapters } from '../adapters/index.ts';
import type { FleetOptions, HostSpec } from '../fleet/options.ts';
import { localSource } from '../machine/source/local.ts';
import { sshTransport } from '../machine/transports/ssh.ts';
import type { ProcessIo } from './process-io.ts';
import type { OwnFolders, Settings } from './settings.ts';

export async function fleetOptions(settings: Settings, folders: OwnFolders, io: ProcessIo): Promise<FleetOptions> {
  const { since, timeouts, stalledAfter, refreshEvery, vendors, cache, demo } = settings;
  return {
    hosts: demo ? await demoHosts(io) : [...localHost(settings, io), ...(await remoteHosts(settings, io))],
    adapters: adapters.filter(({ vendor }) => vendors.includes(vendor)),
    since,
    timeouts,
    stalledAfter,
    refreshEvery,
    cacheFolder: cache && !demo ? folders.cache : undefined,
    ignoreFolder: summaryFolder(settings, folders),
    now: io.now,
  };
}

/** The summary command runs in a folder of its own, by which its sessions are known. Agents record the real path. */
function summaryFolder({ summary }: Settings, folders: OwnFolders): string | undefined {
  const folder = join(folders.state, 'summarizer');
  if (summary) mkdirSync(folder, { recursive: true, mode: 0o700 });
  return existsSync(folder) ? realpathSync(folder) : undefined;
}

function localHost({ local, homes, hooksFolder }: Settings, { env, workerScript }: ProcessIo): HostSpec[] {
  return local ? [{ name: 'local', source: localSource(env), homes, hooksFolder, workerScript }] : [];
}

async function remoteHosts({ hosts }: Settings, { env, now }: ProcessIo): Promise<HostSpec[]> {
  if (hosts.length === 0) return [];
  const { remoteSource } = await import('../machine/source/remote/index.ts');
  return hosts.map(({ name, target }) => {
    const transport = sshTransport(target);
    return { name, transport, source: remoteSource(transport, { env, now }) };
  });
}

async function demoHosts({ now }: ProcessIo): Promise<HostSpec[]> {
  const demo = await import('../features/demo/index.ts');
  return demo.demoHosts(adapters, now);
}
