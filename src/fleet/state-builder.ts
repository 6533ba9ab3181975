import { isDeepStrictEqual } from 'node:util';
import type { SideFacts } from '../adapters/observation.ts';
import { log } from '../machine/log.ts';
import type { Projects } from '../machine/projects.ts';
import type { FileInfo } from '../machine/source/source.ts';
import { boundedTodos } from '../session/bounded.ts';
import { decideState, isExplicitRequest, type SilenceTimeouts } from '../session/decide.ts';
import { emptySession, mergeMeta } from '../session/fold.ts';
import { timeCorrection, withPlausibleSignal, withPlausibleTimes } from '../session/plausible-times.ts';
import type { Presence } from '../session/presence.ts';
import type { Session, TimelineEntry } from '../session/session.ts';
import { snapshot } from '../session/snapshot.ts';
import { type SessionState, withSubagents } from '../session/state.ts';
import type { Verdict } from '../session/verdict.ts';
import type { Follower } from './follower.ts';
import { type AgentHome, isPinned, type SessionFilter } from './home.ts';
import { isOpen } from './observer.ts';

/** Rows nest as their sessions do, and the code that draws, prints or parses them recurses. */
const MAX_SUBAGENT_DEPTH = 32;

export interface BuildContext extends SessionFilter {
  host: string;
  /** On the host's clock. */
  now: number;
  clockOffset: number;
  timeouts: SilenceTimeouts;
  projects: Projects;
  ignoreFolder?: string;
  /** Whether a change that leaves this session's state alone may be left for a later build. */
  mayWait: (follower: Follower) => boolean;
}

interface BuiltState {
  state: SessionState;
  /** All that it was made from, the clock aside. */
  inputs: readonly unknown[];
  /** When this version of its transcript was first seen: the only time known of one with no true times of its own. */
  seenAt: number;
  file: FileInfo | undefined;
}

/** Keeps one home's `SessionState`s. Only the families in which something has changed are built again. */
export class SessionStateBuilder {
  /** The top-level sessions that pass the filter, by id. */
  readonly shown = new Map<string, SessionState>();
  /** How many transcripts those and their subagents have. */
  shownTranscripts = 0;
  /** The sessions whose state time alone could change. */
  readonly clockBound = new Set<string>();
  readonly home: AgentHome;
  readonly #keyPrefix: string;
  readonly #built = new Map<string, BuiltState>();
  readonly #inherited = new WeakMap<Presence, Presence>();

  constructor(host: string, home: AgentHome) {
    this.home = home;
    this.#keyPrefix = `${host}:${home.adapter.vendor}:${home.path}:`;
  }

  locate(key: string): { home: AgentHome; follower: Follower } | undefined {
    const follower = key.startsWith(this.#keyPrefix) && this.home.followers.get(key.slice(this.#keyPrefix.length));
    return follower ? { home: this.home, follower } : undefined;
  }

  /** How a session was last shown, if that was as certainly working. */
  workingState(follower: Follower): SessionState | undefined {
    const { id } = follower.transcript;
    const shown = this.home.followers.get(id) === follower ? this.#built.get(id)?.state : undefined;
    return shown && labelOf(shown.verdict) === 'active' ? shown : undefined;
  }

  /** Whether a session that was last shown as working is still in that turn, with no call that could be asking. */
  isStillWorking(follower: Follower): boolean {
    const [shown, session] = [this.workingState(follower), follower.folded?.session];
    if (!shown || session?.turn?.phase !== 'started' || session.turn.number !== shown.session.turn?.number)
      return false;
    return !session.openCalls.some((call) => isExplicitRequest(call) || (call.asks === 'likely' && !call.stage));
  }

  /** Returns whether `shown` has changed. */
  build(context: BuildContext): boolean {
    const ids = new Set(this.home.changedIds);
    this.home.changedIds.clear();
    // A session that comes or goes changes the place of its descendants, and the states of its ancestors.
    for (const id of ids) for (const child of this.home.childrenOf(id)) ids.add(child);
    for (const id of ids) ids.add(this.home.parentOf(id) ?? id);
    let hasChanged = false;
    for (const id of ids) {
      const isListed = this.#isListed(id);
      if (!isListed && this.#built.delete(id)) this.clockBound.delete(id);
      const state = isListed && this.#placeOf(id) === undefined ? this.#buildFamily(id, undefined, context) : undefined;
      const isIgnored = context.ignoreFolder !== undefined && state?.session.meta.cwd === context.ignoreFolder;
      const shown = state && passes(state, context) && !isIgnored ? state : undefined;
      const before = this.shown.get(id);
      if (shown === before) continue;
      hasChanged = true;
      this.shownTranscripts += transcriptCount(shown) - transcriptCount(before);
      if (shown) this.shown.set(id, shown);
      else this.shown.delete(id);
    }
    return hasChanged;
  }

  #isListed(id: string): boolean {
    const { followers, observer, store } = this.home;
    const [follower, observed] = [followers.get(id), observer.observed.get(id)];
    if (observed?.hidden) return false;
    return follower ? follower.phase !== 'unread' : isOpen(observed) && !store.transcripts.has(id);
  }

  /** The session that it is shown under. One whose parent is missing, or is its own descendant, or lies too deep, stands alone. */
  #placeOf(id: string): string | undefined {
    const parent = this.home.parentOf(id);
    if (parent === undefined || !this.#isListed(parent)) return undefined;
    const ancestors = new Set([parent]);
    for (const ancestor of ancestors)
      if (ancestors.size <= MAX_SUBAGENT_DEPTH) ancestors.add(this.home.parentOf(ancestor) ?? ancestor);
    return ancestors.has(id) || ancestors.size > MAX_SUBAGENT_DEPTH ? undefined : parent;
  }

  #buildFamily(id: string, parents: Presence | undefined, context: BuildContext): SessionState {
    const { observed, latest } = this.home.observer;
    const presence = observed.get(id)?.presence ?? (parents ? this.#inherit(parents) : latest.others);
    const children = this.home.childrenOf(id).filter((child) => this.#isListed(child) && this.#placeOf(child) === id);
    const subagents = children.map((child) => this.#buildFamily(child, presence, context)).sort(byStart);
    const built = this.#buildOne(id, presence, subagents, context);
    const { state } = built.state.verdict;
    this.#built.set(id, built);
    if (presence.holder === 'unknown' && state !== 'done' && state !== 'error') this.clockBound.add(id);
    else this.clockBound.delete(id);
    return built.state;
  }

  /** A subagent runs in its parent's process, and has no terminal of its own. */
  #inherit(parents: Presence): Presence {
    const holder = parents.holder === 'terminal' ? 'background' : parents.holder;
    const presence = this.#inherited.get(parents) ?? { ...parents, holder, signal: undefined };
    this.#inherited.set(parents, presence);
    return presence;
  }

  #buildOne(id: string, presence: Presence, subagents: SessionState[], context: BuildContext): BuiltState {
    const { adapter, path: home, followers, observer } = this.home;
    const { clockOffset } = context;
    const [follower, observed, before] = [followers.get(id), observer.observed.get(id), this.#built.get(id)];
    const [folded, unreadable] = [follower?.folded?.session, follower?.failure?.message];
    const fault = observer.latest.fault ?? observed?.fault;
    const cwd = this.home.cwdOf(id);
    const project = cwd === undefined ? '' : context.projects.nameOf(cwd);
    const checkout = cwd === undefined ? undefined : context.projects.checkoutOf(cwd);
    const stored = [folded, follower?.transcript, follower?.phase, unreadable];
    const inputs = [...stored, observed, presence, fault, project, checkout, clockOffset, ...subagents];
    const isSame = before?.inputs.length === inputs.length && before.inputs.every((input, at) => input === inputs[at]);
    if (isSame && presence.holder !== 'unknown') return before;

    const file = follower?.transcript.file;
    const seenAt = before && before.file === file ? before.seenAt : context.now;
    const correct = timeCorrection(context.now, file, seenAt);
    const session = withPlausibleTimes(withFacts(folded ?? emptySession(), observed?.facts, fault), correct);
    const lastActivity = correct(session.lastEventAt ?? file?.modifiedAt ?? presence.heldSince ?? seenAt);
    const onHostClock = subagents.map(({ verdict }) => shifted(verdict, clockOffset));
    const evidence = {
      session,
      presence: withPlausibleSignal(presence, correct),
      subagents: onHostClock,
      lastActivity,
      unreadable,
    };
    const verdict = shifted(decideState(evidence, context.now, context.timeouts), -clockOffset);
    if (fault) verdict.certain = false;
    if (isSame && isDeepStrictEqual(verdict, before.state.verdict)) return before;

    const key = this.#keyPrefix + id;
    const [from, to] = [before && labelOf(before.state.verdict), labelOf(verdict)];
    if (from !== to) log('state changed', { session: key, from, to, why: verdict.evidence });
    else if (before && verdict.state === 'active' && follower && context.mayWait(follower)) {
      this.home.changedIds.add(id);
      return before;
    }

    if (folded) snapshot(folded);
    const state: SessionState = {
      key,
      id: session.meta.id ?? id,
      vendor: adapter.vendor,
      host: context.host,
      home,
      project,
      checkout,
      transcript: file?.path,
      session,
      clockOffset,
      presence,
      verdict,
      concerns: [],
      lastActivity: subagents.reduce((at, child) => Math.max(at, child.lastActivity), lastActivity - clockOffset),
      subagents,
      complete: follower?.phase !== 'preview',
      stale: false,
    };
    return { state, inputs, seenAt, file };
  }
}

function withFacts(session: Session, facts: SideFacts = {}, warning = warningOf(session)): Session {
  const meta = { ...session.meta };
  mergeMeta(meta, facts);
  const todos = facts.todos ? boundedTodos(facts.todos) : session.todos;
  const { lastPrompt = session.lastPrompt } = facts;
  const { contextTokens = session.usage.contextTokens, tokensByModel: byModel = session.usage.byModel } = facts;
  const timeline = facts.runs ? session.timeline.map((entry) => withRunTime(entry, facts)) : session.timeline;
  return {
    ...session,
    meta,
    timeline,
    todos,
    lastPrompt,
    warning,
    recent: facts.isCountedByParent ? undefined : session.recent,
    usage: { ...session.usage, limits: facts.limits ?? session.usage.limits, contextTokens, byModel },
  };
}

function warningOf({ warning, limitsPassed }: Session): string | undefined {
  return warning ?? (limitsPassed && `only ${limitsPassed.join(' and ')} are kept; export has them all`);
}

function withRunTime(entry: TimelineEntry, { runs }: SideFacts): TimelineEntry {
  const { call } = entry;
  const run = call && runs?.findLast(({ id }) => id === call.id);
  return run && call.endedAt ? { ...entry, call: { ...call, startedAt: call.endedAt - run.ms } } : entry;
}

function passes(state: SessionState, filter: SessionFilter): boolean {
  const isRecent = state.lastActivity + state.clockOffset >= filter.from;
  return (
    isRecent ||
    isOpen(state) ||
    isPinned(state.id, filter.pinned) ||
    [...(filter.included ?? [])].some((id) => state.id.startsWith(id)) ||
    state.subagents.some((child) => passes(child, filter))
  );
}

function transcriptCount(state: SessionState | undefined): number {
  return state ? withSubagents([state]).filter(({ transcript }) => transcript).length : 0;
}

function byStart(a: SessionState, b: SessionState): number {
  return (a.session.startedAt ?? 0) - (b.session.startedAt ?? 0) || (a.id < b.id ? -1 : 1);
}

function shifted(verdict: Verdict, ms: number): Verdict {
  return { ...verdict, since: verdict.since === undefined ? undefined : verdict.since + ms };
}

function labelOf({ state, certain }: Verdict): string {
  return certain ? state : `maybe ${state}`;
}
