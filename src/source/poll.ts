import { everyBeat } from './beat.ts';
import { KnownFiles } from './known.ts';
import { Unreachable, type FileChange, type FileInfo } from './source.ts';

const GLANCES_PER_SEARCH = 5;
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
  let glances = 0;
  let isLooking = false;

  async function look(): Promise<void> {
    isLooking = true;
    try {
      const likely = new Set([...recent, ...inUse().filter((path) => known.has(path))]);
      await looks.glance([...likely].slice(0, MAX_GLANCED_FILES), known);
      if (glances++ % GLANCES_PER_SEARCH === 0) await looks.search(known);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      stop();
    }
    isLooking = false;
  }

  function stop(): void {
    stopLooking();
    known.silence();
  }

  const stopLooking = everyBeat(() => void (isLooking || look()));
  return stop;
}
