// How a vendor's agent is answered from outside its pane. A key names no request and a screen can be out of date, so a
// vendor may offer `answer` only through a channel that ties each reply to one request.
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Source } from '../machine/source/source.ts';
import type { Decision } from '../session/reply.ts';
import type { SessionState } from '../session/state.ts';
import type { Request } from '../session/verdict.ts';

/** Each method that takes a `Delivery` resolves once the agent has acted on it, and throws `Refusal` if it never will. */
export interface Answering {
  /** Lists what waiting sessions ask. It must change nothing in the agent. */
  watchRequests(home: HomeAccess, onChange: () => void): RequestWatch;
  answer(delivery: Delivery, answerId: string, decision: Decision): Promise<void>;
  /** Only for an agent in which a prompt can never be taken as an answer. */
  send?(delivery: Delivery, text: string): Promise<void>;
  interrupt?(delivery: Delivery): Promise<void>;
  /** The variable in which the agent tells the commands that it runs its session's id. */
  sessionVariable?: string;
}

/** One agent home, on this machine or another. */
export interface HomeAccess {
  home: string;
  /** Where fleetwatch's hooks write on that host. */
  hooksFolder: string;
  source: Source;
  /** Opens a Unix socket there. On a remote host, the command `relay` must join it to its standard input and output. */
  connect(socket: string, relay: readonly string[]): Promise<Duplex>;
}

export interface RequestWatch {
  /** Keeps up with these top-level sessions and no others. Resolves once what they ask is known. */
  follow(waiting: readonly SessionState[]): Promise<void>;
  /** For a followed session or one of its subagents; `undefined` where the channel knows nothing of its wait. */
  listing(state: SessionState): Listing | undefined;
  close(): void;
}

/** The request in the channel's own words, or the news that the session only seems to wait. */
export type Listing = { request: ListedRequest } | { instead: 'active' | 'idle' };

export type ListedRequest = Required<Pick<Request, 'answerId' | 'action'>> & Pick<Request, 'reason' | 'details'>;

/** The means to write to one session, which only features/answer gives out. */
export interface Delivery extends HomeAccess {
  /** The session as the fleet has it now. */
  session(): SessionState;
  /** Throws `Refusal` unless the agent itself reads the pane's input. */
  pane(): Promise<PaneInput>;
  /** To be called just before the first write. From then on, a failure means that it may have arrived. */
  markSent(): void;
}

export interface PaneInput {
  look(): Promise<InputPaneView>;
  /** Hands the agent these bytes, unless it has ended or its cursor has moved since `view`. Resolves to whether it did. */
  write(bytes: string, view?: InputPaneView): Promise<boolean>;
}

export interface InputPaneView {
  /** The screen's rows, with their colour sequences. */
  rows: string[];
  /** Counted from 0. */
  cursor: { x: number; y: number };
}

/** The agent is as it would have been had nothing been tried. The message is a clause in lower case. */
export class Refusal extends Error {}

export const NO_LONGER_ASKED = 'that request is no longer open';
export const ANSWERED_IN_PANE = 'that request was answered in its pane first';

const POLL_MS = 40;

/** The first truthy value that `look` gives, or `undefined` once the time is up. */
export async function pollFor<Value>(look: () => Value | Promise<Value>, ms: number): Promise<Value | undefined> {
  for (const deadline = performance.now() + ms; ; await sleep(POLL_MS)) {
    const value = await look();
    if (value) return value;
    if (performance.now() > deadline) return undefined;
  }
}
