import { posix } from 'node:path';
import type { Tokens } from '../../session/events.ts';
import type { Usage } from '../../session/session.ts';
import { asNumber, asObject, asText, type Json } from '../../store/json.ts';
import type { SideFacts, FollowedSession, ObserveContext } from '../observation.ts';
import { describe, type GrokState } from './records/state.ts';

export interface Dossier {
  facts: SideFacts;
  /** The home that the session says it was written in. */
  writtenIn?: string;
}

/** What the session's rewritten files and its relatives say of it. */
export async function readDossier(
  scene: ObserveContext<GrokState>,
  followed: FollowedSession<GrokState>,
  parent: string | undefined,
): Promise<Dossier> {
  const read = async (name: string): Promise<Json> =>
    asObject(await scene.files.json(`${posix.dirname(followed.file.path)}/${name}`));
  const [summary, signals] = await Promise.all([read('summary.json'), read('signals.json')]);
  const facts: SideFacts = {
    ...describe(summary),
    parent,
    contextWindow: asNumber(signals.contextWindowTokens),
    contextTokens: followed.state.contextTokens ?? asNumber(signals.contextTokensUsed),
    tokensByModel: ownUsage(followed, scene.sessions),
  };
  return { facts, writtenIn: asText(summary.grok_home) };
}

/** A turn's total includes the subagents that finished within it, which have rows of their own. */
function ownUsage(
  { session, state }: FollowedSession<GrokState>,
  sessions: readonly FollowedSession[],
): Usage['byModel'] | undefined {
  if (state.absorbed.length === 0) return undefined;
  const own = new Map(Object.entries(structuredClone(session.usage.byModel)));
  for (const child of sessions.filter(({ id }) => state.absorbed.includes(id)))
    for (const [model, { tokens }] of Object.entries(child.session.usage.byModel))
      subtract(own.get(model)?.tokens ?? {}, tokens);
  return Object.fromEntries(own);
}

function subtract(total: Tokens, part: Tokens): void {
  for (const kind of Object.keys(total) as (keyof Tokens)[])
    total[kind] = Math.max(0, (total[kind] ?? 0) - (part[kind] ?? 0));
}
