import { unpricedModels } from '../../session/pricing/cost.ts';
import type { SessionState } from '../../session/state.ts';
import { counted, mostFirst } from '../../text/counts.ts';
import { asName, type Finding } from './report.ts';

const MAX_LISTED = 6;

/** What was found of one agent's sessions on one host. `all` has their subagents too. */
export function sessionFindings(rows: readonly SessionState[], all: readonly SessionState[]): Finding[] {
  if (rows.length === 0) return [];
  const versions = [...new Set(all.flatMap(({ session }) => session.meta.version ?? []).map(asName))].sort(newestFirst);
  const states = mostFirst(rows.map(({ verdict }) => [verdict.state, 1])).map(([state, count]) => `${count} ${state}`);
  return [
    { topic: 'sessions', text: states.join(', ') },
    ...(versions.length > 0 ? [{ topic: 'versions', text: listed(versions) }] : []),
    ...evidence(rows),
    ...doubts(rows),
    ...unknownRecords(all),
    ...unpriced(all),
    ...damage(all),
  ];
}

function evidence(rows: readonly SessionState[]): Finding[] {
  const sentences = mostFirst(rows.map(({ verdict }) => [verdict.evidence, 1]));
  return sentences.map(([sentence, count]) => ({ topic: 'evidence', text: `${count} × ${sentence}` }));
}

function doubts(rows: readonly SessionState[]): Finding[] {
  const unseen = rows.filter(({ presence, verdict }) => presence.holder === 'unknown' && verdict.state !== 'done');
  const unsure = rows.filter(({ presence, verdict }) => presence.holder !== 'unknown' && !verdict.certain);
  return [
    ...gap(
      'unseen',
      unseen,
      'cannot be tied to a process, so only transcripts and the clock decide',
      'Update the agent, or run fleetwatch on the machine and in the container where it runs.',
    ),
    ...gap('in doubt', unsure, 'could be waiting or working', 'Run the agent in tmux, whose pane tells the two apart.'),
  ];
}

function unknownRecords(all: readonly SessionState[]): Finding[] {
  const kinds = mostFirst(
    all.flatMap(({ session }) =>
      Object.entries(session.unknownRecords).map(([kind, count]) => [asName(kind), count] as const),
    ),
  );
  if (kinds.length === 0) return [];
  return [
    {
      topic: 'unknown',
      text: `records that were skipped: ${listed(kinds.map(([kind, count]) => `${kind} (${count})`))}`,
      advice: 'The agent may be newer than fleetwatch. If a row looks wrong, update fleetwatch or report these names.',
    },
  ];
}

function unpriced(all: readonly SessionState[]): Finding[] {
  const models = mostFirst(
    all.flatMap(({ session }) => unpricedModels(session.usage).map((model) => [model, 1] as const)),
  );
  if (models.length === 0) return [];
  return [
    {
      topic: 'no price',
      text: listed(models.map(([model, count]) => `${asName(model)} (${counted(count, 'session')})`)),
      advice: 'Run fleetwatch prices update, or give its input and output rates under [prices] in config.toml.',
    },
  ];
}

function damage(all: readonly SessionState[]): Finding[] {
  const torn = all.filter(({ session }) => session.badLines > 0);
  const lines = counted(
    torn.reduce((sum, { session }) => sum + session.badLines, 0),
    'line',
  );
  const partial = all.filter(({ session }) => session.warning !== undefined);
  return [
    ...gap(
      'bad lines',
      torn,
      `had ${lines} that could not be used`,
      'They were skipped. A crash or a full disk leaves a few; report it if there are many.',
    ),
    ...gap('read in part', partial, 'could not be read in full', 'fleetwatch show ID says why.'),
    ...gap(
      'unreadable',
      all.filter(isUnreadable),
      'could not be read',
      'Check the transcript’s owner and permissions; fleetwatch show ID gives the error.',
    ),
  ];
}

/** An error that is neither a turn's nor the agent's own. */
function isUnreadable({ verdict, session, presence }: SessionState): boolean {
  return verdict.state === 'error' && session.turn?.phase !== 'failed' && presence.signal?.activity !== 'failed';
}

function gap(topic: string, affected: readonly SessionState[], what: string, advice: string): Finding[] {
  if (affected.length === 0) return [];
  return [
    {
      topic,
      text: `${counted(affected.length, 'session')} ${what}: ${listed(affected.map(({ id }) => asName(id)))}`,
      advice,
    },
  ];
}

function newestFirst(a: string, b: string): number {
  return b.localeCompare(a, 'en', { numeric: true });
}

function listed(items: readonly string[]): string {
  const more = items.length - MAX_LISTED;
  return items.slice(0, MAX_LISTED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
