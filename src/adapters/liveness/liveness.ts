// What a vendor says about its running sessions. `observeWith` does the rest, in the same way for every vendor.
import type { Inspector } from '../../machine/processes/inspector.ts';
import type { Presence, Signal } from '../../session/presence.ts';
import type { FollowedSession, ObserveContext, SessionObservation, SideFacts } from '../observation.ts';
import type { Agent, ProgramRule, RunningAgents } from './agents.ts';
import type { DialogRules } from './pane.ts';

/** `Mark` is whatever `claims` has read and wants to hand on to `activity`, such as a status file. */
export interface Liveness<State = unknown, Mark = undefined> {
  program: ProgramRule;
  /** Which process has which session open, by the vendor's own proof: locks, status files, open files. */
  claims(context: LivenessContext<State>): Claims<Mark> | Promise<Claims<Mark>>;
  /** What a held session is doing, where its transcript does not say. */
  activity?(held: Held<State, Mark>, context: LivenessContext<State>): Activity | Promise<Activity>;
  /** It writes down whether it waits or works, so the process table need not be watched closely while a call is open. */
  reportsActivity?: boolean;
  dialogs: DialogRules;
  /** With no pane to read: the start-up dialog that is likely to be up, if any. */
  suspectDialog?(this: void, held: Held<State, Mark>, context: LivenessContext<State>): Suspicion | Promise<Suspicion>;
}

type Suspicion = string | undefined;

export interface LivenessContext<State = unknown> extends Omit<ObserveContext<State>, 'inspector'>, RunningAgents {
  /** No panes here: a vendor gets only `Agent.pane`, which is known to show that agent. */
  inspector: Pick<Inspector, 'details' | 'openFiles' | 'lockHolders' | 'processTableId'>;
  /** Differs once another session has been written to since the agents started: the `sign` that they may hold other files. */
  sessionsWritten: string;
}

export interface Claims<Mark = undefined> {
  /** Of several on one session, the last counts. */
  claims: Claim<Mark>[];
  /** Of a session with no claim: `nobody` holds it if every open session leaves a mark, else its holder is `unknown`. */
  others: Presence;
  /** Exceptions to `others`, and facts that take several sessions to work out. A claim overrules their presence. */
  known?: Iterable<readonly [string, SessionObservation]>;
  /** The row of an agent that no claim names. By default its id is `pid-N`. */
  sessionless?(this: void, agent: Agent): Partial<Claim<Mark>>;
}

export interface Claim<Mark = undefined> {
  id: string;
  /** The process that shows the session. */
  agent: Agent;
  /** The process that runs it, if that is another, such as a daemon. */
  runner?: Agent;
  /** How the claim is known, as a clause in lower case. */
  because: string;
  /** By default `background` for a headless agent, else `terminal`. */
  holder?: 'terminal' | 'background';
  /** When the session was opened. By default, when the agent started. */
  since?: number;
  /** The command that shows a `background` session in a terminal, while it goes on running. */
  attach?: string[];
  /** Their `cwd`, by default the agent's, stands only until the transcript names one. */
  facts?: SideFacts;
  mark?: Mark;
}

export interface Held<State = unknown, Mark = undefined> extends Claim<Mark> {
  holder: 'terminal' | 'background';
  since: number;
  /** Absent until the session has a transcript. */
  main: FollowedSession<State> | undefined;
  /** `main`, then its subagents at any depth. */
  family: FollowedSession<State>[];
}

export interface Activity {
  /** About the whole process. If its `callId` is a subagent's, that subagent is the one that asks. */
  signal?: Signal;
  /** In place of `signal`, from a vendor that can tell the family's sessions apart. */
  bySession?: ReadonlyMap<string, Signal | undefined>;
  /** The answer can change with no file written and no process started or ended, so it must be asked for again soon. */
  unsettled?: boolean;
  /** When silence alone will change the answer, on the host's clock. A watcher asks again then, not at its next poll. */
  recheckAt?: number;
}
