import { claude } from '../../adapters/claude/index.ts';
import { quotaFolder } from '../../adapters/claude/quota.ts';
import { readText, writeText } from '../../features/hooks/files.ts';
import { passesQuotaOn, withoutQuota, withQuota } from '../../features/hooks/quota.ts';
import { whyNotEditable } from '../../features/hooks/settings.ts';
import { actOnSettings } from '../agent-settings.ts';
import type { Context } from '../context.ts';

export function quota(context: Context, [action]: string[]): Promise<number> {
  return actOnSettings(context, claude, 'settings.json', async ({ host: { source }, file, hooksFolder }) => {
    const folder = quotaFolder(hooksFolder);
    const [, mark = '', before = ''] = /^(\ufeff?)([^]*)$/.exec((await readText(source, file)) ?? '') ?? [];
    const fault = whyNotEditable(before, []);
    if (fault) throw new Error(fault);
    const after =
      action === 'install' ? withQuota(before, folder) : action === 'uninstall' ? withoutQuota(before) : before;
    const hasChanged = after !== before;
    if (hasChanged) await writeText(source, file, mark + after);

    if (!passesQuotaOn(after))
      return [`The status line in ${file} ${hasChanged ? 'no longer passes' : 'does not pass'} its rate limits on.`];
    const [saved] = await source.list([folder]);
    const pending = saved?.length ? '' : ' None has come yet: Claude Code gives them to subscribers, after a reply.';
    return [`The status line in ${file} ${hasChanged ? 'now ' : ''}passes its rate limits on, to ${folder}.${pending}`];
  });
}
