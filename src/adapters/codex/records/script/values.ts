// The values that can be told from a script's source alone.
import type { Function as FunctionNode } from 'acorn';

/** Whatever only running the script would tell. */
export const UNKNOWN = Symbol('unknown');

/** Each name's box is shared by the scopes below, so an assignment is seen by all. */
export type ScriptScope = Map<string, { value: unknown }>;

export class Closure {
  readonly node: FunctionNode;
  readonly scope: ScriptScope;

  constructor(node: FunctionNode, scope: ScriptScope) {
    this.node = node;
    this.scope = scope;
  }
}

const MAX_TEXT_CHARS = 2 ** 22;
const MAX_PARTS = 5000;
const CHARS_PER_PART = 2048;

/** Lists and objects that the script has changed since it spelled them out. */
const mutated = new WeakSet<object>();

export function markMutated(value: unknown): void {
  if (typeof value === 'object' && value !== null) mutated.add(value);
}

export function isData(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !(value instanceof Closure) && !mutated.has(value);
}

export function listOf(value: unknown): unknown[] | undefined {
  return isData(value) && Array.isArray(value) && value.length <= MAX_PARTS ? value : undefined;
}

export function isPrimitive(value: unknown): value is string | number | boolean | null | undefined {
  return value === null || ['string', 'number', 'boolean', 'undefined'].includes(typeof value);
}

export function memberOf(owner: unknown, key: unknown): unknown {
  if (!isData(owner) || !isPrimitive(key)) return UNKNOWN;
  if (Object.hasOwn(owner, String(key))) return owner[String(key)];
  return Array.isArray(owner) ? UNKNOWN : undefined;
}

export function joined(parts: readonly unknown[], separator = ''): unknown {
  if (!parts.every(isPrimitive)) return UNKNOWN;
  const texts = parts.map(String);
  const length = texts.reduce((total, text) => total + text.length + separator.length, 0);
  return length > MAX_TEXT_CHARS ? UNKNOWN : texts.join(separator);
}

/** A value as it stands now, as plain data with `UNKNOWN` for each part that cannot be told. */
export function snapshot(value: unknown, budget = { parts: MAX_PARTS }): unknown {
  budget.parts -= 1 + (typeof value === 'string' ? Math.floor(value.length / CHARS_PER_PART) : 0);
  if (budget.parts < 0) return UNKNOWN;
  if (!isData(value)) return isPrimitive(value) ? value : UNKNOWN;
  if (Array.isArray(value)) return value.map((item) => snapshot(item, budget));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, snapshot(item, budget)]));
}

/** Whether a snapshot has no unknown part. */
export function isKnown(value: unknown): boolean {
  return isData(value) ? Object.values(value).every(isKnown) : value !== UNKNOWN;
}
