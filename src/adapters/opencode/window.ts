// The size of the context window, where the user's settings give one. No row records it.
import { asNumber, asObject } from '../../store/json.ts';
import type { Claim, Claims, LivenessContext } from '../liveness/index.ts';

/** Only an open session's settings are read, since each file must be polled. */
export async function withWindows<Mark>(
  vendor: string,
  found: Claims<Mark>,
  context: LivenessContext,
): Promise<Claims<Mark>> {
  const claims = found.claims.map(async (claim) => {
    const contextWindow = await configuredWindow(vendor, claim, context);
    return contextWindow ? { ...claim, facts: { ...claim.facts, contextWindow } } : claim;
  });
  return { ...found, claims: await Promise.all(claims) };
}

/** The files may also hold API keys. Only this one number is taken from them. */
async function configuredWindow(
  vendor: string,
  { id, agent: { env, cwd } }: Claim<unknown>,
  { sessions, files, machine }: LivenessContext,
): Promise<number | undefined> {
  const model = sessions.get(id)?.session.meta.model;
  if (model === undefined) return undefined;
  const folders = [`${env.XDG_CONFIG_HOME || `${env.HOME ?? machine.home}/.config`}/${vendor}`, ...(cwd ? [cwd] : [])];
  const paths = folders.flatMap((folder) => [`${folder}/${vendor}.json`, `${folder}/${vendor}.jsonc`]);
  const texts = (await Promise.all(paths.map((path) => files.text(path)))).filter((text) => text !== undefined);
  if (texts.length === 0) return undefined;
  const { parse } = await import('jsonc-parser/lib/esm/main.js');
  return texts
    .flatMap((text) => Object.values(asObject(asObject(parse(text)).provider)))
    .map((provider) => asNumber(asObject(asObject(asObject(asObject(provider).models)[model]).limit).context))
    .findLast(Boolean);
}
