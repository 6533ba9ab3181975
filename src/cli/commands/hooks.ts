import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { adapters } from '../../adapters/index.ts';
import { hookStore } from '../../adapters/shared/hook-store.ts';
import { homesOn, hooksFolderOn } from '../../fleet/options.ts';
import { install, status, uninstall } from '../../features/hooks/index.ts';
import { localSource } from '../../machine/source/local.ts';
import { clean } from '../../text/clean.ts';
import type { Context } from '../context.ts';
import { EXIT } from '../failure.ts';

const ACTIONS = { install, uninstall, status };

export async function hooks(context: Context, [action]: string[]): Promise<number> {
  const { homes, hooksFolder } = context.settings;
  const host = { name: 'local', source: localSource(context.env), homes, hooksFolder };
  const machine = await host.source.connect();
  host.source.close();

  let exitCode: number = EXIT.ok;
  for (const { adapter, path: home } of homesOn(host, machine, adapters)) {
    if (!adapter.hooks) continue;
    const file = join(home, adapter.hooks.file);
    const store = hookStore(hooksFolderOn(host, machine), adapter.vendor);
    const target = { ...adapter.hooks, file, store, stateFolder: context.folders.state };
    try {
      const lines = existsSync(home)
        ? await ACTIONS[action as keyof typeof ACTIONS](target)
        : [`There is no ${adapter.vendor} home at ${home}, so there is nothing to do.`];
      await context.print(lines.map((line) => `${clean(line)}\n`).join(''));
    } catch (error) {
      context.warn(`${file} was left as it is: ${(error as Error).message}`);
      exitCode = EXIT.failed;
    }
  }
  return exitCode;
}
