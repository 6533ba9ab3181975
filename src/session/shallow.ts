import { isObject } from '../transcript/json.ts';
import type { Action } from './events.ts';

const MAX_DEPTH = 64;

/** `JSON.parse` takes any depth of nesting, but whatever then walks a tool's input would overflow the stack. */
export function withShallowInput(action: Action): Action {
  return 'input' in action ? { ...action, input: shallow(action.input) } : action;
}

export function shallow(value: unknown, depth = MAX_DEPTH): unknown {
  if (!Array.isArray(value) && !isObject(value)) return value;
  if (depth === 0) return '…';
  if (Array.isArray(value)) return value.map((item) => shallow(item, depth - 1));
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, shallow(field, depth - 1)]));
}
