// The dashboard's search of whole transcripts. It runs on worker threads and over connections of its own, so it holds up
// neither a key nor the watch.
import type { Fleet } from '../../../fleet/fleet.ts';
import type { FleetOptions } from '../../../fleet/options.ts';
import { logError } from '../../../machine/log.ts';
import { type SessionState, withSubagents } from '../../../session/state.ts';
import type { FoundSession } from './index.ts';

/** A search starts once the typing has paused for this long. */
const TYPING_PAUSE_MS = 250;
/** Each change of the sessions that are followed makes every host check its whole list. */
const PUBLISH_EVERY_MS = 200;
/** Each old session that is listed has to be folded whole. */
const MAX_LISTED = 100;

export interface SearchProgress {
  /** Newest first. */
  found: readonly FoundSession[];
  /** From 0 to 1, while it runs. */
  done?: number;
  /** What could not be searched, or was found and is not listed. */
  gaps: readonly string[];
}

/** Its functions need no `this`. */
export interface BackgroundSearch {
  /** No words end the search. */
  setWords: (words: readonly string[]) => void;
  /** The same object until something changes. */
  progress: () => SearchProgress;
  subscribe: (listener: () => void) => () => void;
}

export const NO_SEARCH: SearchProgress = { found: [], gaps: [] };

/** A search knows only each match's own parent, which may itself be a subagent. */
export function foundIn({ found }: SearchProgress, state: SessionState): FoundSession | undefined {
  const family = withSubagents([state]).map(({ id }) => id);
  return found.find(({ id, host, vendor }) => family.includes(id) && host === state.host && vendor === state.vendor);
}

/** `newOptions` must make new sources each time, since a search closes them. */
export function backgroundSearch(
  fleet: Pick<Fleet, 'include'>,
  newOptions: () => Promise<FleetOptions>,
): BackgroundSearch {
  const listeners = new Set<() => void>();
  let progress = NO_SEARCH;
  let current = { words: '', stop: new AbortController() };

  function publish(next: SearchProgress): void {
    progress = next;
    for (const listener of listeners) listener();
  }

  function publishFound(all: readonly FoundSession[], done: number | undefined, gaps: string[] = []): void {
    const found = all.slice(0, MAX_LISTED);
    if (all.length > MAX_LISTED) gaps.push(`only the newest ${MAX_LISTED} of ${all.length} are listed`);
    fleet.include(found.map(({ storeId }) => storeId));
    publish({ found, done, gaps });
  }

  async function run(words: readonly string[], signal: AbortSignal): Promise<void> {
    const [{ search }, options] = await Promise.all([import('./index.ts'), newOptions()]);
    let [soFar, done, unreadable] = [(): FoundSession[] => [], 0, 0];
    const timer = setInterval(() => signal.aborted || publishFound(soFar(), done), PUBLISH_EVERY_MS);
    const { found, hosts } = await search(
      options,
      { words, toolOutput: false },
      {
        signal,
        inBackground: true,
        onFound: (list) => (soFar = list),
        onProgress: (doneBytes, totalBytes) => (done = doneBytes / (totalBytes || 1)),
        onProblem: () => unreadable++,
      },
    ).finally(() => clearInterval(timer));
    const gaps = hosts.filter(({ link }) => link === 'down').map(({ name }) => `${name} could not be searched`);
    if (!signal.aborted)
      publishFound(found, undefined, unreadable > 0 ? [...gaps, `${unreadable} could not be read in full`] : gaps);
  }

  return {
    progress: () => progress,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    setWords(words) {
      if (words.join(' ') === current.words) return;
      current.stop.abort();
      current = { words: words.join(' '), stop: new AbortController() };
      if (words.length === 0) return publishFound([], undefined);
      const { signal } = current.stop;
      const onFailure = (error: Error): void => {
        if (signal.aborted) return;
        logError('search failed', error);
        publishFound(progress.found, undefined, [`the search failed: ${error.message}`]);
      };
      const timer = setTimeout(() => void run(words, signal).catch(onFailure), TYPING_PAUSE_MS);
      signal.addEventListener('abort', () => clearTimeout(timer));
      publish({ ...NO_SEARCH, done: 0 });
    },
  };
}
