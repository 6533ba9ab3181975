import { Closure, type ScriptScope } from './values.ts';

/** Which calls a script is sure to make, unless it throws first. */
export interface Flow {
  calls: ScriptCall[];
  /** False inside a branch that may not be taken, and after one that may have left. */
  certain: boolean;
  /** How far out the furthest jump seen so far goes. */
  jump?: 'loop' | 'function' | 'script';
  /** What the function being followed returns. */
  returned?: unknown;
  /** It has polled, or waited on a promise of its own, for who knows how long. */
  delayed?: boolean;
  /** The functions that have been made and not yet entered. Code that cannot be followed may call them. */
  unentered: Set<Closure>;
  stepsLeft: number;
  /** False once `tools` is used in a way that hides which tool is called. */
  whole: boolean;
}

export interface ScriptCall {
  name: string;
  /** Plain data, with `UNKNOWN` for each part that the script computes. */
  input: unknown;
  certain: boolean;
  delayed?: boolean;
}

const JUMP_ORDER = [undefined, 'loop', 'function', 'script'];

export function closureOf(node: Closure['node'], scope: ScriptScope, flow: Flow): Closure {
  const closure = new Closure(node, scope);
  flow.unentered.add(closure);
  return closure;
}

/** Follows code that may not run. */
export function followConditional(flow: Flow, follow: () => void): void {
  const { certain } = flow;
  flow.certain = false;
  follow();
  flow.certain = certain && !flow.jump;
}

export function jumpOutOf(flow: Flow, what: NonNullable<Flow['jump']>): void {
  if (JUMP_ORDER.indexOf(what) > JUMP_ORDER.indexOf(flow.jump)) flow.jump = what;
  flow.certain = false;
}

/** Follows a loop or a function, after which its own jumps no longer matter. */
export function followBlock(flow: Flow, what: 'loop' | 'function', follow: () => void): void {
  const { certain, jump } = flow;
  flow.jump = undefined;
  follow();
  const inner = flow.jump as Flow['jump'];
  flow.jump = jump;
  flow.certain = certain;
  if (inner && JUMP_ORDER.indexOf(inner) > JUMP_ORDER.indexOf(what)) jumpOutOf(flow, inner);
}
