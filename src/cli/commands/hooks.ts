import { adapters } from '../../adapters/index.ts';
import { hookStore } from '../../adapters/shared/hook-store.ts';
import { install, status, uninstall } from '../../features/hooks/index.ts';
import { quoteArgv } from '../../shell/quote.ts';
import { actOnSettings } from '../agent-settings.ts';
import type { Context } from '../context.ts';
import { EXIT, Failure } from '../failure.ts';

const ACTIONS = { install, uninstall, status };

export function hooks(context: Context, [action, vendor]: string[]): Promise<number> {
  const withHooks = adapters.filter((adapter) => adapter.hooks);
  const chosen = withHooks.find((adapter) =>
    vendor === undefined ? !adapter.hooks?.onlyByName : adapter.vendor === vendor.trim().toLowerCase(),
  );
  if (!chosen?.hooks) {
    const names = withHooks.map((adapter) => adapter.vendor).join(' and ');
    throw new Failure(`there are no hooks for '${vendor}', only for ${names}`, EXIT.usage);
  }
  const settings = chosen.hooks;
  const operand = settings.onlyByName ? [chosen.vendor] : [];
  return actOnSettings(context, chosen, settings.file, ({ host, file, hooksFolder, hostFlag }) =>
    ACTIONS[action as keyof typeof ACTIONS]({
      ...settings,
      source: host.source,
      file,
      // A remote host has no `hooks_folder` setting, so its hooks folder lies directly in fleetwatch's state folder there.
      stateFolder: host.transport ? hooksFolder.replace(/\/hooks$/, '') : context.folders.state,
      installCommand: quoteArgv(['fleetwatch', 'hooks', 'install', ...operand, ...hostFlag]),
      store: hookStore(hooksFolder, chosen.vendor),
    }),
  );
}
