import { claude } from '../../adapters/claude/index.ts';
import { quotaFolder } from '../../adapters/claude/quota.ts';
import { readText, writeText } from '../../features/hooks/files.ts';
import { passesQuotaOn, withoutQuota, withQuota } from '../../features/hooks/quota.ts';
import { whyNotEditable } from '../../features/hooks/settings.ts';
import { homesOn, hooksFolderOn } from '../../fleet/options.ts';
import { type Source, Unreachable } from '../../machine/source/source.ts';
import { oneLine } from '../../text/clean.ts';
import type { Context } from '../context.ts';
import { EXIT } from '../failure.ts';

export async function quota(context: Context, [action = '']: string[]): Promise<number> {
  // This writes to an agent's settings, so only a flag names another machine: the config's hosts are for watching.
  const remotes = [...(context.flags.host ?? []), ...(context.flags.exec ?? [])];
  const { hosts } = await context.fleetOptions({ hosts: remotes, local: remotes.length === 0, summary: undefined });
  let exitCode: number = EXIT.ok;
  for (const host of hosts) {
    const prefix = host.transport ? `${host.name}: ` : '';
    try {
      const machine = await host.source.connect();
      const folder = quotaFolder(hooksFolderOn(host, machine));
      for (const { path: home } of homesOn(host, machine, [claude]))
        await context.print(`${oneLine(prefix + (await actOnHome(action, host.source, home, folder)))}\n`);
    } catch (error) {
      context.warn(prefix + (error as Error).message);
      exitCode = error instanceof Unreachable ? EXIT.hostDown : EXIT.failed;
    } finally {
      host.source.close();
    }
  }
  return exitCode;
}

/** Resolves to what to tell the user. */
async function actOnHome(action: string, source: Source, home: string, folder: string): Promise<string> {
  const [names, saved] = await source.list([home, folder]);
  if (!names) return `There is no claude home at ${home}, so there is nothing to do.`;
  const file = `${home}/settings.json`;
  try {
    const [, mark = '', before = ''] = /^(\ufeff?)([^]*)$/.exec((await readText(source, file)) ?? '') ?? [];
    const fault = whyNotEditable(before, []);
    if (fault) throw new Error(fault);
    const after =
      action === 'install' ? withQuota(before, folder) : action === 'uninstall' ? withoutQuota(before) : before;
    if (after !== before) await writeText(source, file, mark + after);

    const changed = after === before ? '' : 'now ';
    if (!passesQuotaOn(after))
      return `The status line in ${file} ${after === before ? 'does not pass' : 'no longer passes'} its rate limits on.`;
    const pending = saved?.length ? '' : ' None has come yet: Claude Code gives them to subscribers, after a reply.';
    return `The status line in ${file} ${changed}passes its rate limits on, to ${folder}.${pending}`;
  } catch (error) {
    throw error instanceof Unreachable ? error : new Error(`${file} was left as it is: ${(error as Error).message}`);
  }
}
