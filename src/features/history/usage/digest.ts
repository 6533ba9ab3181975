import type { OpenTranscript } from '../../../adapters/named-file.ts';
import type { EventOf, SessionEvent, Tokens } from '../../../session/events.ts';
import { priceOf } from '../../../session/pricing/cost.ts';
import { startProgress } from '../../../session/transcript/events.ts';
import { addTokens } from '../../../session/usage.ts';
import { type OpenWait, trackWait, type Wait } from '../../../session/waits.ts';
import { CutShort, type StoredRecord } from '../../../store/store.ts';
import { collectEvents, type Digest, DigestBuilder, type Digester } from '../scan/digest.ts';

export const MINUTE_MS = 60_000;

/**
 * The requests to one model in one minute since the epoch. A minute lies within one day in every time zone, so what is
 * cached holds for any zone. `usd` is null for a model with no price. It is a tuple because a scan holds very many.
 */
type MinuteUsage = [minute: number, model: string, tokens: Tokens, usd: number | null];

/** What `usage` keeps of one transcript. Times are on its host's clock. */
export interface UsageDigest {
  minutes: MinuteUsage[];
  waits: Wait[];
  /** When it last recorded a rate limit. */
  limitsAt?: number;
  /** As `RecordReader.subagentsOf` gives them. */
  subagents?: [id: string, isCounted: boolean][];
}

export const digestUsage: Digester<UsageDigest> = async (file, { copied } = { copied: undefined }) =>
  (copied ? undefined : await digestPlain(file)) ?? collectEvents(file, new UsageCollector(file), { copied });

/** Most of a transcript holds no usage, and is left undecoded. `undefined` if it proves to be one that needs every line. */
async function digestPlain(file: OpenTranscript): Promise<Digest<UsageDigest> | undefined> {
  const { context, transcript } = file;
  const { reader, store } = context;
  if (!reader.plainUsage || !reader.linesWithoutUsage) return undefined;
  const progress = await startProgress(context, transcript);
  const read = reader.plainUsage(progress.state);
  const collector = new UsageCollector(file);
  const builder = new DigestBuilder(collector);

  /** Returns whether the transcript is still plain. */
  function add({ record, damage }: StoredRecord): boolean {
    if (damage) builder.add([{ kind: 'damage', ...damage }]);
    if (!record) return true;
    progress.firstRecord ??= reader.markOf?.(record)?.id;
    const events = read(record);
    if (events) builder.add(events);
    return events !== undefined && !collector.needsEveryLine;
  }

  try {
    const range = { skips: reader.skips, filter: { drop: reader.linesWithoutUsage }, isFinal: true };
    for await (const { records } of store.read(transcript, range)) if (!records.every(add)) return undefined;
  } catch (error) {
    // A cut archive, or a record that overflows the stack. The usual reading keeps the rest of either.
    if (error instanceof CutShort || error instanceof RangeError) return undefined;
    throw error;
  }
  return builder.digest(progress);
}

/** Adds up one transcript's requests and waits as its events go by. */
class UsageCollector {
  openWait?: OpenWait;
  readonly datedBy = new Set<SessionEvent['kind']>(['usage', 'approval']);
  /** A wait ends with a tool's result, and it takes every line to tell where a fork's own requests begin. */
  needsEveryLine = false;
  readonly #minutes: MinuteUsage[] = [];
  readonly #waits: Wait[] = [];
  readonly #file: OpenTranscript;
  #limitsAt: number | undefined;
  #model = '';
  /** Stands in for the time of a request that has none. */
  #latestAt: number | undefined;
  /** Some agents count tokens before they name a model. Those go to the first model that is named. */
  readonly #beforeModel: EventOf<'usage'>[] = [];

  constructor(file: OpenTranscript) {
    this.#file = file;
  }

  add(event: SessionEvent): void {
    if (event.kind === 'meta') return this.#addMeta(event);
    // A request with no time takes that of the last prompt or reply, which may have been left out.
    this.needsEveryLine ||= event.kind === 'usage' && event.at === undefined;
    if (event.inherited || event.kind === 'base') this.needsEveryLine = true;
    else if (event.kind === 'usage' && !(event.model ?? this.#model)) this.#beforeModel.push(event);
    else if (event.kind === 'usage') this.#addRequest(event, this.#model);
    else if (event.kind === 'limits') this.#limitsAt = event.at;
    else {
      if (event.kind === 'prompt' || event.kind === 'reply') this.#latestAt = event.at ?? this.#latestAt;
      const wait = trackWait(this, event);
      if (wait) this.#waits.push(wait);
      this.needsEveryLine ||= this.openWait !== undefined;
    }
  }

  result(readerState: unknown): UsageDigest {
    for (const early of this.#beforeModel.splice(0)) this.#addRequest(early, '');
    const subagents = this.#file.context.reader.subagentsOf?.(readerState);
    return { minutes: this.#minutes, waits: this.#waits, limitsAt: this.#limitsAt, subagents };
  }

  #addMeta({ model, forkedFrom, parent }: EventOf<'meta'>): void {
    this.needsEveryLine ||= (forkedFrom ?? parent) !== undefined;
    if (!model || model === this.#model) return;
    this.#model = model;
    for (const early of this.#beforeModel.splice(0)) this.#addRequest(early, model);
  }

  #addRequest(event: EventOf<'usage'>, sessionModel: string): void {
    const { tokens, model = sessionModel, at = this.#latestAt ?? this.#file.transcript.file.modifiedAt } = event;
    const usd = priceOf(event, model)?.usd ?? (tokens.input || tokens.output ? null : 0);
    const minute = Math.floor(at / MINUTE_MS);
    // Requests come in order of time, so one that belongs with any other nearly always belongs with the last.
    let sum = this.#minutes.at(-1);
    if (sum?.[0] !== minute || sum[1] !== model || (sum[3] === null) !== (usd === null))
      this.#minutes.push((sum = [minute, model, {}, null]));
    addTokens(sum[2], tokens);
    if (usd !== null) sum[3] = (sum[3] ?? 0) + usd;
  }
}
