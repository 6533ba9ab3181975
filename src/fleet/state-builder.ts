import { isDeepStrictEqual } from 'node:util';
import type { SideFacts, SessionObservation } from '../adapters/observation.ts';
import { decideState, type Patience } from '../session/decide.ts';
import { emptySession, mergeMeta } from '../session/fold.ts';
import type { Presence } from '../session/presence.ts';
import type { Session } from '../session/session.ts';
import type { Located } from './history.ts';
import { type Home, isOpen, isPinned, type Window } from './home.ts';
import type { Projects } from '../machine/projects.ts';
import type { SessionState } from '../session/state.ts';

export interface Viewpoint extends Window {
  host: string;
  /** On the host's clock. */
  now: number;
  clockOffset: number;
  patience: Patience;
  projects: Projects;
  ignoreFolder?: string;
}

interface Made {
  state: SessionState;
  /** All that it was made from, the clock aside. */
  inputs: readonly unknown[];
  /** When it was first seen: the only time that a session with no records has. */
  firstSeenAt: number;
}

/** Turns what is known of one home into a tree of `SessionState`s, keeping each that has not changed. */
export class HomeStates {
  readonly #home: Home;
  #made = new Map<string, Made>();
  readonly #inherited = new WeakMap<Presence, Presence>();

  constructor(home: Home) {
    this.#home = home;
  }

  get dependsOnClock(): boolean {
    return [...this.#made.values()].some(({ state }) => dependsOnClock(state));
  }

  locate(key: string): Located | undefined {
    const [id] = [...this.#made].find(([, { state }]) => state.key === key) ?? [];
    const follower = id === undefined ? undefined : this.#home.followers.get(id);
    return follower && { home: this.#home, follower };
  }

  build(view: Viewpoint): SessionState[] {
    const { followers, observation, catalog } = this.#home;
    const ids = new Set<string>();
    for (const [id, follower] of followers) if (follower.version > 0) ids.add(id);
    for (const [id, sighting] of observation.sessions) {
      if (sighting.hidden) ids.delete(id);
      else if (isOpen(sighting) && !catalog.sessions.has(id)) ids.add(id);
    }
    const children = new Map<string | undefined, string[]>();
    for (const id of ids) {
      const parent = this.#placeUnder(id, ids);
      children
        .set(parent, children.get(parent) ?? [])
        .get(parent)
        ?.push(id);
    }
    const made = new Map<string, Made>();
    const make = (id: string, above?: Presence): SessionState => {
      const sighting = observation.sessions.get(id);
      const presence = sighting?.presence ?? (above ? this.#inherit(above) : observation.others);
      const subagents = (children.get(id) ?? []).map((child) => make(child, presence)).sort(byStart);
      const next = this.#make(id, sighting, presence, subagents, view);
      made.set(id, next);
      return next.state;
    };
    const states = (children.get(undefined) ?? []).map((id) => make(id));
    this.#made = made;
    return states.filter(
      (state) =>
        isWanted(state, view) && (view.ignoreFolder === undefined || state.session.meta.cwd !== view.ignoreFolder),
    );
  }

  /** A subagent whose parent is missing, or is its own descendant, stands alone rather than vanish. */
  #placeUnder(id: string, ids: ReadonlySet<string>): string | undefined {
    const parent = this.#home.parentOf(id);
    if (parent === undefined || !ids.has(parent)) return undefined;
    const seen = new Set<string>();
    for (
      let above: string | undefined = parent;
      above !== undefined && !seen.has(above);
      above = this.#home.parentOf(above)
    )
      seen.add(above);
    return seen.has(id) ? undefined : parent;
  }

  /** A subagent runs in its parent's process, and has no terminal of its own. */
  #inherit(above: Presence): Presence {
    const holder = above.holder === 'terminal' ? 'background' : above.holder;
    const presence = this.#inherited.get(above) ?? { ...above, holder, signal: undefined };
    this.#inherited.set(above, presence);
    return presence;
  }

  #make(
    id: string,
    sighting: SessionObservation | undefined,
    presence: Presence,
    subagents: SessionState[],
    view: Viewpoint,
  ): Made {
    const { adapter, path: home, followers } = this.#home;
    const follower = followers.get(id);
    const cwd = sighting?.facts?.cwd ?? follower?.reading?.session.meta.cwd;
    const project = cwd === undefined ? '' : view.projects.nameOf(cwd);
    const inputs = [follower, follower?.version, sighting, presence, project, view.clockOffset, ...subagents];
    const before = this.#made.get(id);
    const isSame = before?.inputs.length === inputs.length && before.inputs.every((input, at) => input === inputs[at]);
    if (isSame && presence.holder !== 'unknown') return before;

    const firstSeenAt = before?.firstSeenAt ?? view.now;
    const session = withFacts(follower?.session ?? emptySession(), sighting?.facts);
    const lastActivity =
      session.lastEventAt ?? follower?.transcript.file.modifiedAt ?? presence.heldSince ?? firstSeenAt;
    const onHostClock = subagents.map(({ verdict }) => ({ ...verdict, since: shift(verdict.since, view.clockOffset) }));
    const evidence = { session, presence, subagents: onHostClock, lastActivity, unreadable: follower?.unreadable };
    const decided = decideState(evidence, view.now, view.patience);
    const verdict = { ...decided, since: shift(decided.since, -view.clockOffset) };
    if (isSame && isDeepStrictEqual(verdict, before.state.verdict)) return before;

    const state: SessionState = {
      key: `${view.host}:${adapter.vendor}:${home}:${id}`,
      id: session.meta.id ?? id,
      vendor: adapter.vendor,
      host: view.host,
      home,
      project,
      transcript: follower?.transcript.file.path,
      session,
      clockOffset: view.clockOffset,
      presence,
      verdict,
      lastActivity: Math.max(lastActivity - view.clockOffset, ...subagents.map((child) => child.lastActivity)),
      subagents,
      complete: follower?.isComplete ?? true,
      stale: false,
    };
    return { state, inputs, firstSeenAt };
  }
}

function dependsOnClock({ presence, verdict }: SessionState): boolean {
  return presence.holder === 'unknown' && verdict.state !== 'done' && verdict.state !== 'error';
}

function withFacts(session: Session, facts: SideFacts | undefined): Session {
  if (!facts) return session;
  const meta = { ...session.meta };
  mergeMeta(meta, facts);
  const { todos = session.todos, lastPrompt = session.lastPrompt } = facts;
  const { contextTokens = session.usage.contextTokens, tokensByModel: byModel = session.usage.byModel } = facts;
  return { ...session, meta, todos, lastPrompt, usage: { ...session.usage, contextTokens, byModel } };
}

function isWanted(state: SessionState, view: Viewpoint): boolean {
  const isRecent = state.lastActivity + view.clockOffset >= view.from;
  return (
    isRecent ||
    isOpen(state) ||
    isPinned(state.id, view.pinned) ||
    state.subagents.some((child) => isWanted(child, view))
  );
}

function byStart(a: SessionState, b: SessionState): number {
  return (a.session.startedAt ?? 0) - (b.session.startedAt ?? 0) || (a.id < b.id ? -1 : 1);
}

function shift(time: number | undefined, by: number): number | undefined {
  return time === undefined ? undefined : time + by;
}
