import { readState, writeState } from '../../store/state-file.ts';
import { oneLine } from '../../text/clean.ts';
import { asObjects, asText } from '../../store/json.ts';

interface CachedSummary {
  key: string;
  /** The session's stage when it was summarised. The name is the one in the stored file. */
  moment: string;
  text: string;
}

const MAX_ENTRIES = 2000;

/** Each session's latest summary. */
export class SummaryCache {
  readonly #entries = new Map<string, CachedSummary>();
  readonly #file: string | undefined;

  constructor(file: string | undefined) {
    this.#file = file;
    this.#load();
  }

  get(key: string, moment: string): string | undefined {
    const entry = this.#entries.get(key);
    return entry?.moment === moment ? entry.text : undefined;
  }

  set(key: string, moment: string, text: string): void {
    this.#load();
    this.#entries.delete(key);
    this.#entries.set(key, { key, moment, text });
    for (const oldest of [...this.#entries.keys()].slice(0, -MAX_ENTRIES)) this.#entries.delete(oldest);
    if (this.#file) writeState(this.#file, { summaries: [...this.#entries.values()] });
  }

  /** Takes in the sessions that only another run has summarised. */
  #load(): void {
    for (const entry of asObjects(this.#file && readState(this.#file).summaries)) {
      const [key, moment, text] = [entry.key, entry.moment, entry.text].map(asText);
      if (key && moment && text && !this.#entries.has(key))
        this.#entries.set(key, { key, moment, text: oneLine(text) });
    }
  }
}
