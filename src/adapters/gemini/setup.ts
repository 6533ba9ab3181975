import { posix } from 'node:path';
import { asObject, type Json } from '../../store/json.ts';
import type { ObserveContext } from '../observation.ts';
import type { Agent } from '../shared/agents.ts';

/** The prompt that the user's settings lead one to expect at launch. An editor or a system's settings may spare them it. */
export async function expectedPrompt(scene: ObserveContext, agent: Agent): Promise<string | undefined> {
  const settings = await readSettings(scene, 'settings.json');
  const security = asObject(settings.security);
  const isSpared =
    asObject(security.folderTrust).enabled === false ||
    agent.args.includes('--skip-trust') ||
    agent.env.GEMINI_CLI_TRUST_WORKSPACE;
  if (!isSpared && !hasRuleFor(agent.cwd ?? '/', await readSettings(scene, 'trustedFolders.json')))
    return 'trust this folder';
  return (asObject(security.auth).selectedType ?? settings.selectedAuthType) ? undefined : 'sign in';
}

function hasRuleFor(cwd: string, rules: Json): boolean {
  return Object.entries(rules).some(([path, rule]) =>
    `${cwd}/`.startsWith(posix.join(rule === 'TRUST_PARENT' ? posix.dirname(path) : path, '/')),
  );
}

/** These files may have comments. */
async function readSettings({ files, home }: ObserveContext, name: string): Promise<Json> {
  const { parse } = await import('jsonc-parser/lib/esm/main.js');
  return asObject(parse((await files.text(`${home}/${name}`)) ?? ''));
}
