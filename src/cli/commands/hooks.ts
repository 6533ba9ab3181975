import type { Adapter } from '../../adapters/adapter.ts';
import { adapters } from '../../adapters/index.ts';
import { hookStore } from '../../adapters/shared/hook-store.ts';
import { install, status, uninstall } from '../../features/hooks/index.ts';
import { homesOn, hooksFolderOn, type HostSpec } from '../../fleet/options.ts';
import { Unreachable } from '../../machine/source/source.ts';
import { quoteArgv } from '../../shell/quote.ts';
import { clean } from '../../text/clean.ts';
import type { Context } from '../context.ts';
import { EXIT, Failure } from '../failure.ts';

const ACTIONS = { install, uninstall, status };

export async function hooks(context: Context, [action, vendor]: string[]): Promise<number> {
  const withHooks = adapters.filter((adapter) => adapter.hooks);
  const chosen = withHooks.filter((adapter) =>
    vendor === undefined ? !adapter.hooks?.onlyByName : adapter.vendor === vendor.trim().toLowerCase(),
  );
  if (chosen.length === 0) {
    const names = withHooks.map((adapter) => adapter.vendor).join(' and ');
    throw new Failure(`there are no hooks for '${vendor}', only for ${names}`, EXIT.usage);
  }
  // This writes to an agent's settings, so only a flag names another machine: the config's hosts are for watching.
  const remotes = [...(context.flags.host ?? []), ...(context.flags.exec ?? [])];
  const { hosts } = await context.fleetOptions({
    hosts: remotes,
    local: remotes.length === 0,
    summary: undefined,
  });
  let exitCode: number = EXIT.ok;
  for (const host of hosts) {
    try {
      exitCode = Math.max(exitCode, await actOnHost(context, host, chosen, action as keyof typeof ACTIONS));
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

async function actOnHost(
  context: Context,
  host: HostSpec,
  chosen: readonly Adapter[],
  action: keyof typeof ACTIONS,
): Promise<number> {
  const { source, transport, name } = host;
  const machine = await source.connect();
  const hooksFolder = hooksFolderOn(host, machine);
  // A remote host has no `hooks_folder` setting, so its hooks folder lies directly in fleetwatch's state folder there.
  const stateFolder = transport ? hooksFolder.replace(/\/hooks$/, '') : context.folders.state;
  const prefix = transport ? `${name}: ` : '';
  let exitCode: number = EXIT.ok;
  for (const { adapter, path: home } of homesOn(host, machine, chosen)) {
    const { vendor, hooks: settings } = adapter;
    if (!settings) continue;
    const file = `${home}/${settings.file}`;
    const operands = [...(settings.onlyByName ? [vendor] : []), ...(transport ? ['--host', transport.id] : [])];
    const installCommand = quoteArgv(['fleetwatch', 'hooks', 'install', ...operands]);
    const target = {
      ...settings,
      source,
      file,
      stateFolder,
      installCommand,
      store: hookStore(hooksFolder, vendor),
    };
    try {
      const [names] = await source.list([home]);
      const lines = names
        ? await ACTIONS[action](target)
        : [`There is no ${vendor} home at ${home}, so there is nothing to do.`];
      await context.print(lines.map((line, at) => `${at === 0 ? prefix : ''}${clean(line)}\n`).join(''));
    } catch (error) {
      if (error instanceof Unreachable) throw error;
      context.warn(`${prefix}${file} was left as it is: ${(error as Error).message}`);
      exitCode = EXIT.failed;
    }
  }
  return exitCode;
}
