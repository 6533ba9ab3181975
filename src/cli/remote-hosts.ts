import type { Adapter } from '../adapters/adapter.ts';
import type { FleetOptions, HostSpec } from '../fleet/options.ts';
import { remoteSource } from '../machine/source/remote/index.ts';
import { Unreachable } from '../machine/source/source.ts';
import { parseTarget, transportTo } from '../machine/transports/index.ts';
import { RunningContainers } from '../machine/transports/running-containers.ts';
import type { ProcessIo } from './process-io.ts';
import type { Settings } from './settings.ts';
import type { RemoteHost } from './values.ts';

const RELIST_CONTAINERS_MS = 4000;

/** A `docker://*` or `podman://*`, and the hosts that stand for it now. */
interface ContainerWildcard {
  name: string;
  program: 'docker' | 'podman';
  containers: RunningContainers;
  members: Map<string, HostSpec>;
}

/** Adds the user's other hosts to `hosts`. Where some are containers that come and go, it resolves to the way to follow them. */
export async function addRemoteHosts(
  hosts: HostSpec[],
  { hosts: wanted, findsContainersLater }: Settings,
  adapters: readonly Adapter[],
  { env, now }: ProcessIo,
): Promise<FleetOptions['followHosts']> {
  const open = (host: RemoteHost): HostSpec => {
    const transport = transportTo(host);
    return { name: host.name, transport, source: remoteSource(transport, { env, now }) };
  };
  const wildcards: ContainerWildcard[] = [];
  for (const host of wanted) {
    const { scheme: program, address } = parseTarget(host.target ?? '');
    if (address !== '*' || (program !== 'docker' && program !== 'podman')) hosts.push(open(host));
    else
      wildcards.push({
        name: host.name,
        program,
        containers: new RunningContainers(program, env, agentTest(adapters)),
        members: new Map(),
      });
  }

  async function relist({ name, program, containers, members }: ContainerWildcard): Promise<void> {
    const found = await containers.withAgents().catch((error: unknown) => {
      if (error instanceof Unreachable) return error;
      throw error;
    });
    // While the engine cannot be asked, its containers stay, and the wildcard is itself a host that is down.
    const names = found instanceof Unreachable ? [...new Set([...members.keys(), '*'])] : found;
    for (const [container, host] of members)
      if (!names.includes(container) && members.delete(container)) hosts.splice(hosts.indexOf(host), 1);
    for (const container of names.filter((each) => !members.has(each))) {
      const target = `${program}://${container}`;
      // One that the user has also named is read under that name.
      if (hosts.some(({ transport }) => transport?.id === target)) continue;
      const isTaken = container === 'local' || hosts.some((host) => host.name === container);
      const host = open({ name: container === '*' ? name : isTaken ? target : container, target });
      if (container === '*' && host.transport) {
        host.source.connect = () => Promise.reject(found);
        host.transport = { ...host.transport, description: { program, checkCommand: `${program} ps` } };
      }
      members.set(container, host);
      hosts.push(host);
    }
  }

  if (wildcards.length === 0) return undefined;
  for (const wildcard of findsContainersLater ? [] : wildcards) {
    await relist(wildcard);
    // The caller may never follow them, as a search from the dashboard does not.
    wildcard.containers.endShells();
  }
  return (onChange) => {
    let isStopped = false;
    let timer = setTimeout(() => void relistAll(), findsContainersLater ? 0 : RELIST_CONTAINERS_MS);
    async function relistAll(): Promise<void> {
      for (const wildcard of wildcards) await relist(wildcard);
      if (isStopped) return;
      onChange();
      timer = setTimeout(() => void relistAll(), RELIST_CONTAINERS_MS);
    }
    return () => {
      isStopped = true;
      clearTimeout(timer);
      for (const { containers } of wildcards) containers.close();
    };
  };
}

/** A shell command that succeeds where some agent has a home. */
function agentTest(adapters: readonly Adapter[]): string {
  const homes = adapters.flatMap((adapter) => [
    adapter.home({ home: '$HOME', env: {} }),
    `\${${adapter.homeVariable}:+${adapter.home({ home: '$HOME', env: { [adapter.homeVariable]: `$${adapter.homeVariable}` } })}}`,
  ]);
  return homes.map((home) => `[ -d "${home}" ]`).join(' || ');
}
