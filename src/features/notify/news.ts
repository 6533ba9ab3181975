import type { FleetState, SessionState } from '../../session/state.ts';
import { occasionOf } from './occasion.ts';

/** How many occasions are remembered for a session, so that one that comes and goes is told once. */
const REMEMBERED = 16;

/** Tells what has just happened from what was so at the start, happened in an outage, or has been told. */
export class News {
  /** When each host that is up came up. */
  readonly #upSince = new Map<string, number>();
  readonly #wasDown = new Set<string>();
  /** By session, the occasions that need no notice. */
  readonly #old = new Map<string, string[]>();
  /** The sessions that had been read in full at the last look. */
  readonly #whole = new Set<string>();
  /** A snapshot that was no news stays so. */
  readonly #sifted = new WeakSet<SessionState>();

  /** The sessions whose occasion is news. Each stays so until it is dismissed. */
  sift({ sessions, hosts }: FleetState, now: number): SessionState[] {
    for (const { name, link } of hosts) {
      if (link !== 'up') this.#upSince.delete(name);
      if (link === 'down') this.#wasDown.add(name);
    }
    const news: SessionState[] = [];
    for (const state of sessions) {
      if (this.#sifted.has(state) && this.#old.has(state.key)) continue;
      if (!this.#old.has(state.key)) this.#old.set(state.key, []);
      if (this.#isNews(state)) news.push(state);
      else {
        this.dismiss(state);
        this.#sifted.add(state);
      }
      if (state.complete) this.#whole.add(state.key);
      else this.#whole.delete(state.key);
    }
    for (const { name, link } of hosts) if (link === 'up' && !this.#upSince.has(name)) this.#upSince.set(name, now);
    if (this.#old.size > sessions.length) {
      const listed = new Set(sessions.map(({ key }) => key));
      for (const key of this.#old.keys()) if (!listed.has(key) && this.#old.delete(key)) this.#whole.delete(key);
    }
    return news;
  }

  dismiss(state: SessionState): void {
    const id = occasionOf(state)?.id;
    const ids = this.#old.get(state.key) ?? [];
    if (id !== undefined && !ids.includes(id)) this.#old.set(state.key, [...ids, id].slice(-REMEMBERED));
  }

  #isNews(state: SessionState): boolean {
    const occasion = occasionOf(state);
    const upSince = this.#upSince.get(state.host);
    if (!occasion || upSince === undefined || this.#old.get(state.key)?.includes(occasion.id)) return false;
    // Unless we were following the session, this may be history that is only now being read.
    return (this.#whole.has(state.key) && !this.#wasDown.has(state.host)) || occasion.at > upSince;
  }
}
