// What `hooks` and `quota` share: both change an agent's settings file, in each of its homes on the chosen hosts.
import type { Adapter } from '../adapters/adapter.ts';
import { homesOn, hooksFolderOn, type HostSpec } from '../fleet/options.ts';
import { Unreachable } from '../machine/source/source.ts';
import { clean } from '../text/clean.ts';
import type { Context } from './context.ts';
import { EXIT } from './failure.ts';
import { entryOf } from './values.ts';

export interface SettingsFile {
  host: HostSpec;
  file: string;
  hooksFolder: string;
  /** The flag that names its host, if that is another machine. */
  hostFlag: string[];
}

/** `name` is the file's, within a home. `act` resolves to the lines to show. Resolves to the exit code. */
export async function actOnSettings(
  context: Context,
  adapter: Adapter,
  name: string,
  act: (target: SettingsFile) => Promise<string[]>,
): Promise<number> {
  // This writes to an agent's settings, so only a flag names another machine: the config's hosts are for watching.
  const remotes = [...(context.flags.host ?? []), ...(context.flags.exec ?? [])];
  const { hosts } = await context.fleetOptions({ hosts: remotes, local: remotes.length === 0, summary: undefined });
  let exitCode: number = EXIT.ok;

  async function actOnHost(host: HostSpec): Promise<void> {
    const machine = await host.source.connect();
    const prefix = host.transport ? `${host.name}: ` : '';
    const given = remotes.find((remote) => remote.name === host.name);
    const hostFlag = host.transport
      ? [given?.command ? '--exec' : '--host', given ? entryOf(given) : host.transport.id]
      : [];
    for (const { path: home } of homesOn(host, machine, [adapter])) {
      const file = `${home}/${name}`;
      try {
        const [names] = await host.source.list([home]);
        const lines = names
          ? await act({ host, file, hostFlag, hooksFolder: hooksFolderOn(host, machine) })
          : [`There is no ${adapter.vendor} home at ${home}, so there is nothing to do.`];
        await context.print(clean(`${prefix}${lines.join('\n')}\n`));
      } catch (error) {
        if (error instanceof Unreachable) throw error;
        context.warn(`${prefix}${file} was left as it is: ${(error as Error).message}`);
        exitCode = Math.max(exitCode, EXIT.failed);
      }
    }
  }

  for (const host of hosts) {
    try {
      await actOnHost(host);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      context.warn(`${host.name} is down: ${error.message}${error.detail && ` (${error.detail})`}`);
      exitCode = EXIT.hostDown;
    } finally {
      host.source.close();
    }
  }
  return exitCode;
}
