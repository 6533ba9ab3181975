import { everyPoll } from './poll-timer.ts';
import { KnownFiles } from './known.ts';
import { Unreachable, type FileChange, type FileInfo } from './source.ts';

const BEATS_PER_SEARCH = 5;
/** A search that takes less, in ms, shows an append soon enough to stand in for a glance. */
const QUICK_SEARCH = 100;
const RECENT_FILES = 64;
const MAX_GLANCED_FILES = 200;

/** The two ways to look for changes. Each tells `known` what it saw. */
export interface Looks {
  /** Cheap: only at the files that are likely to change. */
  glance(paths: readonly string[], known: KnownFiles): Promise<void>;
  /** Thorough: at every file. */
  search(known: KnownFiles): Promise<void>;
}

/** Finds changes where nothing announces them, until the returned function is called or the machine is lost. */
export function poll(
  files: readonly FileInfo[],
  onChange: (changes: FileChange[]) => void,
  looks: Looks,
  inUse: () => readonly string[] = () => [],
): () => void {
  const known = new KnownFiles(files, (changes) => {
    if (changes.some(({ path, file }) => !file || !recent.includes(path))) recent = mostRecent();
    onChange(changes);
  });
  const mostRecent = (): string[] =>
    known
      .all()
      .sort((a, b) => b.modifiedAt - a.modifiedAt)
      .slice(0, RECENT_FILES)
      .map((file) => file.path);
  let recent = mostRecent();
  let beats = 0;
  let isSearchQuick = false;
  let isLooking = false;

  async function look(): Promise<void> {
    isLooking = true;
    try {
      const isSearchDue = beats++ % BEATS_PER_SEARCH === 0;
      if (!isSearchDue || !isSearchQuick) await glance();
      if (isSearchDue) await search();
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      stop();
    }
    isLooking = false;
  }

  function glance(): Promise<void> {
    const likely = new Set([...recent, ...inUse().filter((path) => known.has(path))]);
    return looks.glance([...likely].slice(0, MAX_GLANCED_FILES), known);
  }

  async function search(): Promise<void> {
    const start = performance.now();
    await looks.search(known);
    isSearchQuick = performance.now() - start < QUICK_SEARCH;
  }

  function stop(): void {
    stopLooking();
    known.silence();
  }

  const stopLooking = everyPoll(() => void (isLooking || look()));
  return stop;
}
