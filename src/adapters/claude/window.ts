// Settings that shrink the context window. No record shows them.
import { asNumber, asObject, asText, type Json } from '../../store/json.ts';
import type { FollowedSession, SideContext } from '../observation.ts';
import { USUAL_WINDOW_TOKENS } from './records/usage.ts';

/**
 * The session's window under the user's settings, if they change it. For a running session, `running` adds its
 * process's environment and its project's settings. Those of the others are not read, since each file must be polled.
 */
export async function configuredWindow(
  { session: { meta, usage } }: FollowedSession,
  { home, files }: SideContext,
  running?: { env: Json },
): Promise<number | undefined> {
  const inProject = running && meta.cwd ? ['settings.json', 'settings.local.json'] : [];
  const paths = [`${home}/settings.json`, ...inProject.map((name) => `${meta.cwd}/.claude/${name}`)];
  const layers = (await Promise.all(paths.map((path) => files.json(path)))).map(asObject);
  const variable = (name: string): unknown =>
    layers.map(({ env }) => asObject(env)[name]).findLast((value) => value !== undefined) ?? running?.env[name];

  const isNarrow = /^(1|true|yes|on)$/i.test(
    JSON.stringify(variable('CLAUDE_CODE_DISABLE_1M_CONTEXT') ?? '').replace(/[" ]/g, ''),
  );
  const limits = [
    tokenCount(variable('CLAUDE_CODE_MAX_CONTEXT_TOKENS')) ?? meta.contextWindow,
    isNarrow ? USUAL_WINDOW_TOKENS : undefined,
    tokenCount(variable('CLAUDE_CODE_AUTO_COMPACT_WINDOW')) ??
      tokenCount(layers.findLast((layer) => 'autoCompactWindow' in layer)?.autoCompactWindow),
  ];
  // A session that has outgrown a limit did not run under it.
  const window = Math.min(...limits.flatMap((limit) => (limit && limit >= (usage.contextTokens ?? 0) ? limit : [])));
  return window === meta.contextWindow ? undefined : asNumber(window);
}

/** `200000`, `"200000"`, `"200k"` or `"1m"`. */
function tokenCount(value: unknown): number | undefined {
  const [, digits, unit = ''] = /^\s*([\d.]+)([km]?)\s*$/i.exec(asText(value) ?? '') ?? [];
  return asNumber(value) ?? asNumber(Number(digits) * 1000 ** ' km'.indexOf(unit.toLowerCase() || ' '));
}
