import type { OpenTranscript } from '../../../adapters/named-file.ts';
import type { LineFilter } from '../../../machine/source/source.ts';
import type { Meta, SessionEvent } from '../../../session/events.ts';
import { mergeMeta } from '../../../session/fold.ts';
import type { Session } from '../../../session/session.ts';
import { type CopiedPrefix, readEvents, type ReadProgress, startProgress } from '../../../session/transcript/events.ts';

/** What a scan keeps of one transcript: plain data, since it crosses threads and is cached. */
export interface Digest<Result = unknown> extends Pick<ReadProgress, 'firstRecord' | 'copied' | 'lacksBase'> {
  session: Pick<Session, 'meta' | 'badLines' | 'warning' | 'lastEventAt'>;
  result: Result;
}

/**
 * Does one job on one transcript. `change` says how much of it has turned out to be another's. It resolves to `undefined`
 * if there is nothing to report, and may reject with `Unreadable`.
 */
export type Digester<Result = unknown> = (
  file: OpenTranscript,
  change?: { copied: CopiedPrefix | undefined },
) => Promise<Digest<Result> | undefined>;

interface EventCollector<Result> {
  /**
   * The kinds of event that none of the lines which the job leaves out can give. A digest takes its time and its facts
   * from the last such event, so leaving those lines out changes nothing.
   */
  datedBy: ReadonlySet<SessionEvent['kind']>;
  add: (event: SessionEvent) => void;
  result: (readerState: unknown) => Result;
}

export function digestOf<Result>(progress: ReadProgress, session: Digest['session'], result: Result): Digest<Result> {
  const { firstRecord, copied, lacksBase } = progress;
  const { badLines, warning, lastEventAt } = session;
  const { id, cwd, branch, parent, forkedFrom } = session.meta;
  const meta = { id, cwd, branch, parent, forkedFrom };
  return { firstRecord, copied, lacksBase, session: { meta, badLines, warning, lastEventAt }, result };
}

/** For a job that needs no fold: hands each event of a transcript to `collector`. */
export async function collectEvents<Result>(
  { context, transcript }: OpenTranscript,
  collector: EventCollector<Result>,
  { filter, copied, stopsEarly }: { filter?: LineFilter; copied?: CopiedPrefix; stopsEarly?: () => boolean },
): Promise<Digest<Result>> {
  const progress = { ...(await startProgress(context, transcript)), copied };
  const session: Digest['session'] = { meta: {}, badLines: 0 };
  let newMeta: Meta[] = [];

  function take(event: SessionEvent): void {
    collector.add(event);
    if (event.kind === 'meta') newMeta.push(event);
    else if (event.kind === 'damage') session.warning = event.warning ?? session.warning;
    if (!collector.datedBy.has(event.kind) || event.inherited) return;
    if (event.at !== undefined) session.lastEventAt = Math.max(session.lastEventAt ?? 0, event.at);
    if (newMeta.length === 0) return;
    for (const meta of newMeta) mergeMeta(session.meta, meta);
    newMeta = [];
  }

  for await (const events of readEvents({ ...context, filter, isFinal: true }, transcript, progress)) {
    events.forEach(take);
    if (stopsEarly?.()) break;
  }
  return digestOf(progress, session, collector.result(progress.state));
}
