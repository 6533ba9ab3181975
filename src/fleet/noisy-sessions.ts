import { increase } from '../text/counts.ts';
import type { Follower } from './follower.ts';

/** Past this many changes in two polls a session is noisy. */
const NOISY_CHANGES = 3;
/** Showing their steps draws the list and copies each noisy session. So they wait a poll more for each this many. */
const SESSIONS_PER_EXTRA_POLL = { listed: 1000, noisy: 10 };
const MAX_EXTRA_POLLS = 3;

/** One host's sessions that change so often that their further steps in the same turn wait for a poll. */
export class NoisySessions {
  /** How often each session has changed, since the last poll and in the interval before it. */
  #changeCounts = [new Map<Follower, number>(), new Map<Follower, number>()] as const;
  /** By path, those whose writes need not even be read before the next scan. */
  readonly #deferrable = new Map<string, { follower: Follower; urgent: RegExp }>();

  has(follower: Follower): boolean {
    const [recent, earlier] = this.#changeCounts;
    return (recent.get(follower) ?? 0) + (earlier.get(follower) ?? 0) > NOISY_CHANGES;
  }

  noteChange(follower: Follower): void {
    increase(this.#changeCounts[0], follower);
  }

  notePoll(): void {
    this.#changeCounts = [new Map(), this.#changeCounts[0]];
  }

  /** Their rows are built at every poll whose number is a multiple of this. */
  pollsPerBuild(listedCount: number): number {
    const load = listedCount / SESSIONS_PER_EXTRA_POLL.listed + this.#all().length / SESSIONS_PER_EXTRA_POLL.noisy;
    return 1 + Math.min(MAX_EXTRA_POLLS, Math.floor(load));
  }

  /** `urgentRecordsOf` gives `undefined` for a session whose every write must be read at once. */
  chooseDeferrable(urgentRecordsOf: (follower: Follower) => RegExp | undefined): void {
    this.#deferrable.clear();
    for (const follower of this.#all()) {
      const urgent = urgentRecordsOf(follower);
      if (urgent) this.#deferrable.set(follower.transcript.file.path, { follower, urgent });
    }
  }

  /** If a write to this file may wait, counts it, and returns what it must match to be read at once all the same. */
  noteWrite(path: string): RegExp | undefined {
    const noisy = this.#deferrable.get(path);
    if (noisy) this.noteChange(noisy.follower);
    return noisy?.urgent;
  }

  #all(): Follower[] {
    const changed = new Set(this.#changeCounts.flatMap((counts) => [...counts.keys()]));
    return [...changed].filter((follower) => this.has(follower));
  }
}
