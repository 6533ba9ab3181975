import type { FileList } from './file-list.ts';
import { everyPoll } from './poll-timer.ts';
import { Unreachable, type FileChange } from './source.ts';

const POLLS_PER_SEARCH = 5;
/** A search that takes less shows an append soon enough, so the likely files need no check of their own before it. */
const QUICK_SEARCH_MS = 100;
const RECENT_FILES = 64;
const MAX_LIKELY_FILES = 200;

export type Report = (changes: FileChange[]) => void;

/** The two ways to find changes. Each updates the list, and reports what differed. */
export interface Poller {
  /** Cheap: only the files that are likely to change. */
  check(paths: readonly string[], report: Report): Promise<void>;
  /** Thorough: every file. */
  search(report: Report): Promise<void>;
}

/** Finds changes where nothing announces them, until the returned function is called or the machine is lost. */
export function poll(
  list: FileList,
  onChange: Report,
  poller: Poller,
  inUse = (): readonly string[] => [],
): () => void {
  const mostRecent = (): string[] =>
    list
      .all()
      .sort((a, b) => b.modifiedAt - a.modifiedAt)
      .slice(0, RECENT_FILES)
      .map((file) => file.path);
  let recent = mostRecent();
  let polls = 0;
  let isSearchQuick = false;
  let phase: 'waiting' | 'polling' | 'stopped' = 'waiting';

  function report(changes: FileChange[]): void {
    if (changes.some(({ path, file }) => !file || !recent.includes(path))) recent = mostRecent();
    if (changes.length > 0 && phase !== 'stopped') onChange(changes);
  }

  async function pollOnce(): Promise<void> {
    const isSearchDue = polls++ % POLLS_PER_SEARCH === 0;
    const likely = new Set([...recent, ...inUse().filter((path) => list.get(path))]);
    if (!isSearchDue || !isSearchQuick) await poller.check([...likely].slice(0, MAX_LIKELY_FILES), report);
    if (!isSearchDue) return;
    const start = performance.now();
    await poller.search(report);
    isSearchQuick = performance.now() - start < QUICK_SEARCH_MS;
  }

  function stop(error?: unknown): void {
    if (error && !(error instanceof Unreachable)) throw error;
    stopTimer();
    phase = 'stopped';
  }

  const stopTimer = everyPoll(() => {
    if (phase !== 'waiting') return;
    phase = 'polling';
    pollOnce().then(() => phase === 'polling' && (phase = 'waiting'), stop);
  });
  return () => stop();
}
