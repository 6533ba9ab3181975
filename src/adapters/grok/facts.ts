// What a session's rewritten files and its relatives add to its transcript.
import { posix } from 'node:path';
import type { Tokens } from '../../session/events.ts';
import type { ModelUsage, Usage } from '../../session/session.ts';
import { asNumber, asObject, asText, type Json } from '../../store/json.ts';
import { COPIED } from '../liveness/evidence.ts';
import type { FollowedSession, SessionObservation, SideContext } from '../observation.ts';
import { describe, type GrokState } from './records/state.ts';

type Sessions = ReadonlyMap<string, FollowedSession<GrokState>>;

export async function sideFacts(
  followed: FollowedSession<GrokState>,
  context: SideContext,
): Promise<SessionObservation> {
  const [summary, signals] = await Promise.all([
    readBeside(followed, 'summary.json', context),
    readBeside(followed, 'signals.json', context),
  ]);
  const facts = {
    ...describe(summary),
    contextWindow: asNumber(signals.contextWindowTokens),
    contextTokens: followed.state.contextTokens ?? asNumber(signals.contextTokensUsed),
  };
  return { facts, presence: (await isCopied(followed, context)) ? COPIED : undefined };
}

export async function isCopied(followed: FollowedSession, context: SideContext): Promise<boolean> {
  return (asText((await readBeside(followed, 'summary.json', context)).grok_home) ?? context.home) !== context.home;
}

async function readBeside({ file }: FollowedSession, name: string, { files }: SideContext): Promise<Json> {
  return asObject(await files.json(`${posix.dirname(file.path)}/${name}`));
}

/** A subagent in a worktree does not lie beside its parent, so only the parent's transcript ties them. */
export function relatedFacts(sessions: Sessions): Map<string, SessionObservation> {
  const known = new Map<string, SessionObservation>();
  for (const followed of sessions.values()) {
    const { id, state } = followed;
    for (const child of state.spawned)
      if (sessions.has(child) && sessions.get(child)?.session.meta.parent === undefined)
        known.set(child, { facts: { ...known.get(child)?.facts, parent: id } });
    for (const child of state.absorbed)
      if (sessions.has(child)) known.set(child, { facts: { ...known.get(child)?.facts, isCountedByParent: true } });
    if (state.absorbed.length > 0)
      known.set(id, { facts: { ...known.get(id)?.facts, tokensByModel: ownUsage(followed, sessions) } });
  }
  return known;
}

/** A turn's total includes the subagents that finished within it, which have rows of their own. */
function ownUsage({ session, state }: FollowedSession<GrokState>, sessions: Sessions): Usage['byModel'] {
  const own = new Map(Object.entries(structuredClone(session.usage.byModel)));
  for (const child of new Set(state.absorbed))
    for (const [model, used] of Object.entries(sessions.get(child)?.session.usage.byModel ?? {}))
      subtract(own.get(model) ?? { tokens: {} }, used);
  return Object.fromEntries(own);
}

function subtract({ tokens: total, cost }: ModelUsage, { tokens: part, cost: partCost }: ModelUsage): void {
  if (cost) cost.usd = Math.max(0, cost.usd - (partCost?.usd ?? 0));
  for (const kind of Object.keys(total) as (keyof Tokens)[])
    total[kind] = Math.max(0, (total[kind] ?? 0) - (part[kind] ?? 0));
}
