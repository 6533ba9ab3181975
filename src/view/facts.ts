import { costOf, unpricedModels } from '../session/pricing/cost.ts';
import type { Cost } from '../session/session.ts';
import type { SessionState } from '../session/state.ts';
import type { Tokens } from '../session/events.ts';
import { contextPercent, totalTokens } from '../session/usage.ts';
import { counted } from '../text/counts.ts';
import type { Clock } from './clock.ts';
import { brief } from './activity.ts';
import { field } from './action.ts';
import { span, type Line } from './line.ts';
import { roughly } from './numbers.ts';
import { wrap, type Passage } from './wrap.ts';

/** The session's facts, side by side on as few lines as they need. */
export function factLines(state: SessionState, clock: Clock, width: number): Line[] {
  const rows: string[] = [];
  for (const fact of factsOf(state, clock)) {
    const longer = `${rows.at(-1)}   ${fact}`;
    if (rows.length > 0 && span(longer).width <= width) rows[rows.length - 1] = longer;
    else rows.push(fact);
  }
  return rows.flatMap((row) => wrap(row, width));
}

/** A figure that the agent did not record is left out. */
function factsOf(state: SessionState, clock: Clock): string[] {
  const cost = costOf(state.session.usage);
  const { session, presence, clockOffset } = state;
  const { meta, usage, startedAt } = session;
  const some = (count: number, noun: string): string | false => count > 0 && counted(count, noun);
  const unpriced = unpricedModels(usage);
  const percent = contextPercent(session);
  return [
    meta.title && `“${meta.title}”`,
    presence.pane && `tmux ${presence.pane.address}`,
    startedAt !== undefined && `started ${clock.moment(startedAt - clockOffset)}`,
    percent === undefined
      ? usage.contextTokens !== undefined && `context ${roughly(usage.contextTokens)} tokens`
      : `context ${percent}% full`,
    some(session.compactions, 'compaction'),
    some(session.interruptions, 'interruption'),
    tokensText(totalTokens(usage) ?? {}),
    cost && costText(cost),
    unpriced.length > 0 &&
      `no price for ${unpriced.join(', ')}: run fleetwatch prices update, or set it under [prices]`,
    meta.model,
    meta.version && `version ${meta.version}`,
    meta.approvalMode && `approvals ${meta.approvalMode}`,
    meta.headless && 'headless',
    meta.forkedFrom && `forked from ${meta.forkedFrom}`,
    meta.parent && `subagent of ${meta.parent}`,
    `id ${state.id}`,
  ].flatMap((fact) => (fact ? brief(fact) : []));
}

function tokensText({ input, cached, output }: Tokens): string | undefined {
  const parts = [
    input !== undefined && `${roughly(input)} in${cached ? ` (${roughly(cached)} cached)` : ''}`,
    output !== undefined && `${roughly(output)} out`,
  ].filter(Boolean);
  return parts.length > 0 ? `tokens ${parts.join(', ')}` : undefined;
}

function costText({ usd, estimated }: Cost): string {
  const amount = usd > 0 && usd < 0.005 ? 'under $0.01' : `$${usd.toFixed(2)}`;
  return estimated ? `cost ${amount} (estimated)` : `cost ${amount}`;
}

/** Why what is shown of a session may not be the whole truth. */
export function warnings({ session, complete, stale }: SessionState): Passage[] {
  const texts = [
    stale && 'Its host is not answering. This is how it was last seen.',
    !complete && 'Still reading its history, so the counts are partial.',
    session.warning,
    session.badLines > 0 && `${counted(session.badLines, 'line')} of its transcript could not be read.`,
  ];
  return texts.flatMap((text) => (text ? field('Note', text) : []));
}

/** Every concern in full, dismissed or not. */
export const concernFields = ({ concerns, stale }: SessionState): Passage[] =>
  (stale ? [] : concerns).flatMap(({ kind, text }) =>
    field(kind.charAt(0).toUpperCase() + kind.slice(1), text, kind === 'question' ? 'strong' : 'warning'),
  );
