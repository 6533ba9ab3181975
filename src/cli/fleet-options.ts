import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { adapters } from '../adapters/index.ts';
import { withListedRequests } from '../features/answer/listing.ts';
import type { FleetOptions, HostSpec } from '../fleet/options.ts';
import { canTouch } from '../machine/own-files.ts';
import { localSource } from '../machine/source/local.ts';
import type { ProcessIo } from './process-io.ts';
import type { OwnFolders, Settings } from './settings.ts';

export async function fleetOptions(settings: Settings, folders: OwnFolders, io: ProcessIo): Promise<FleetOptions> {
  const { since, timeouts, stalledAfter, refreshEvery, vendors, cache, demo } = settings;
  const chosen = adapters.filter(({ vendor }) => vendors.includes(vendor));
  const hosts = demo ? await demoHosts(io) : localHost(settings, io);
  const hasRemote = !demo && settings.hosts.length > 0;
  const followHosts = hasRemote
    ? await (await import('./remote-hosts.ts')).addRemoteHosts(hosts, settings, chosen, io)
    : undefined;
  const options: FleetOptions = {
    hosts,
    followHosts,
    adapters: chosen,
    since,
    timeouts,
    stalledAfter,
    refreshEvery,
    cacheFolder: cache && !demo && canTouch(folders.cache) ? folders.cache : undefined,
    ignoreFolder: summaryFolder(settings, folders),
    now: io.now,
  };
  if (!settings.readOnly) options.overlay = (fleet) => withListedRequests(fleet, { ...options, env: io.env });
  return options;
}

/** The summary command runs in a folder of its own, by which its sessions are known. Agents record the real path. */
function summaryFolder({ summary }: Settings, folders: OwnFolders): string | undefined {
  const folder = join(folders.state, 'summarizer');
  if (!canTouch(folder)) return undefined;
  try {
    if (summary) mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch {
    // The command then cannot start there, which costs a warning and the summaries, and nothing else.
    return folder;
  }
  return existsSync(folder) ? realpathSync(folder) : undefined;
}

function localHost({ local, homes, hooksFolder }: Settings, { env, workerScript }: ProcessIo): HostSpec[] {
  return local ? [{ name: 'local', source: localSource(env), homes, hooksFolder, workerScript }] : [];
}

async function demoHosts({ now }: ProcessIo): Promise<HostSpec[]> {
  const demo = await import('../features/demo/index.ts');
  return demo.demoHosts(adapters, now);
}
