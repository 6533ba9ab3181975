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
  { filter, copied }: { filter?: LineFilter; copied?: CopiedPrefix },
): Promise<Digest<Result>> {
  const progress = { ...(await startProgress(context, transcript)), copied };
  const builder = new DigestBuilder(collector);
  for await (const events of readEvents({ ...context, filter, isFinal: true }, transcript, progress))
    builder.add(events);
  return builder.digest(progress);
}

/** Notes what every job needs to know of a session, and leaves the rest to the job's collector. */
export class DigestBuilder<Result> {
  readonly #collector: EventCollector<Result>;
  readonly #session: Digest['session'] = { meta: {}, badLines: 0 };
  #newMeta: Meta[] = [];

  constructor(collector: EventCollector<Result>) {
    this.#collector = collector;
  }

  add(events: readonly SessionEvent[]): void {
    const session = this.#session;
    for (const event of events) {
      this.#collector.add(event);
      if (event.kind === 'meta') this.#newMeta.push(event);
      else if (event.kind === 'damage') session.warning = event.warning ?? session.warning;
      if (!this.#collector.datedBy.has(event.kind) || event.inherited) continue;
      if (event.at !== undefined) session.lastEventAt = Math.max(session.lastEventAt ?? 0, event.at);
      if (this.#newMeta.length === 0) continue;
      for (const meta of this.#newMeta) mergeMeta(session.meta, meta);
      this.#newMeta = [];
    }
  }

  digest(progress: ReadProgress): Digest<Result> {
    return digestOf(progress, this.#session, this.#collector.result(progress.state));
  }
}
