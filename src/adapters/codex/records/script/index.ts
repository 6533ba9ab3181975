// Finds the tool calls in a cell's source. Nothing is run: constants, helpers and loops over literals are followed.
import { type AnyNode, type CallExpression, type Expression, parse, type Pattern, type SpreadElement } from 'acorn';
import { closureOf, type Flow, jumpOutOf, followConditional, type ScriptCall, followBlock } from './flow.ts';
import {
  Closure,
  isData,
  isPrimitive,
  joined,
  listOf,
  memberOf,
  type ScriptScope,
  snapshot,
  markMutated,
  UNKNOWN,
} from './values.ts';

export type { ScriptCall };

const MAX_STEPS = 20_000;
const SIZE_PER_STEP = 512;
const MAX_CALLS = 100;
const CHANGES_A_LIST = /^(push|pop|shift|unshift|splice|sort|reverse|fill)$/;

/** `whole` is false where the script may make other calls than these. */
export function readScript(source: string): { calls: ScriptCall[]; whole: boolean } {
  const flow: Flow = { calls: [], certain: true, unentered: new Set(), stepsLeft: MAX_STEPS, whole: true };
  try {
    const program = parse(source, { ecmaVersion: 'latest', sourceType: 'module', allowReturnOutsideFunction: true });
    follow(program, new Map(), flow);
    for (const closure of flow.unentered) enterPerhaps(closure, flow);
  } catch {
    // It does not parse, or goes on past the limits, as by calling itself.
    return { calls: [], whole: false };
  }
  return { calls: flow.calls.slice(0, MAX_CALLS), whole: flow.whole && flow.calls.length <= MAX_CALLS };
}

/** Notes the calls that a node makes, and gives its value. */
function follow(node: AnyNode | null | undefined, scope: ScriptScope, flow: Flow): unknown {
  if (!node) return undefined;
  const value = evaluate(node, scope, flow);
  // A few steps can double a text or a list many times over, so size costs steps too.
  if (typeof value === 'string' || Array.isArray(value)) flow.stepsLeft -= Math.floor(value.length / SIZE_PER_STEP);
  return value;
}

function evaluate(node: AnyNode, scope: ScriptScope, flow: Flow): unknown {
  if (--flow.stepsLeft < 0) throw new RangeError('too long to follow');
  const value = (child: AnyNode | null | undefined): unknown => follow(child, scope, flow);
  switch (node.type) {
    case 'Literal':
      return isPrimitive(node.value) && !node.regex ? node.value : UNKNOWN;
    case 'Identifier':
      if (scope.has(node.name)) return scope.get(node.name)?.value;
      if (node.name === 'tools') flow.whole = false;
      return node.name === 'undefined' ? undefined : UNKNOWN;
    case 'TemplateLiteral':
      return joined(
        node.quasis.flatMap((text, at) => [text.value.cooked, text.tail ? '' : value(node.expressions[at])]),
      );
    case 'TaggedTemplateExpression': {
      const { quasis, expressions } = node.quasi;
      const parts = quasis.flatMap((text, at) => [text.value.raw, text.tail ? '' : value(expressions[at])]);
      return globalName(node.tag) === 'String.raw' ? joined(parts) : UNKNOWN;
    }
    case 'BinaryExpression': {
      const sides = [value(node.left), value(node.right)];
      return node.operator === '+' && sides.some((side) => typeof side === 'string') ? joined(sides) : UNKNOWN;
    }
    case 'ArrayExpression':
      return spread(node.elements, scope, flow) ?? UNKNOWN;
    case 'ObjectExpression': {
      const parts = node.properties.map((part) => {
        if (part.type === 'SpreadElement') return value(part.argument);
        const key = keyOf(part.key, part.computed, scope, flow);
        const item = value(part.value);
        return isPrimitive(key) ? { [String(key)]: item } : UNKNOWN;
      });
      return parts.every(isData) ? Object.fromEntries(parts.flatMap((part) => Object.entries(part))) : UNKNOWN;
    }
    case 'MemberExpression':
      return memberOf(value(node.object), keyOf(node.property, node.computed, scope, flow));
    case 'AwaitExpression':
      return value(node.argument);
    case 'ChainExpression':
      return value(node.expression);
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
      return closureOf(node, scope, flow);
    // Its block has named it already.
    case 'FunctionDeclaration':
      return undefined;
    case 'CallExpression':
      return followCall(node, scope, flow);
    case 'AssignmentExpression':
      if (node.operator === '=') return assign(node.left, value(node.right), scope, flow);
      // `||=` and its like may leave their right side alone.
      followConditional(flow, () => value(node.right));
      return assign(node.left, UNKNOWN, scope, flow);
    case 'UpdateExpression':
      return assign(node.argument, UNKNOWN, scope, flow);
    default:
      followStatement(node, scope, flow);
      return UNKNOWN;
  }
}

function followStatement(node: AnyNode, scope: ScriptScope, flow: Flow): void {
  const run = (...nodes: (AnyNode | null | undefined)[]): void => nodes.forEach((child) => follow(child, scope, flow));
  switch (node.type) {
    case 'Program':
    case 'BlockStatement': {
      const inner = new Map(scope);
      for (const child of node.body)
        if (child.type === 'FunctionDeclaration') inner.set(child.id.name, { value: closureOf(child, inner, flow) });
      return node.body.forEach((child) => follow(child, inner, flow));
    }
    case 'VariableDeclarator':
      return bind(node.id, follow(node.init, scope, flow), scope, flow);
    case 'IfStatement':
    case 'ConditionalExpression':
      run(node.test);
      return followConditional(flow, () => run(node.consequent, node.alternate));
    case 'LogicalExpression':
      run(node.left);
      return followConditional(flow, () => run(node.right));
    case 'ForOfStatement': {
      const items = listOf(follow(node.right, scope, flow));
      const name = node.left.type === 'VariableDeclaration' ? node.left.declarations[0]?.id : node.left;
      const round = (item: unknown): void => {
        const inner = new Map(scope);
        bind(name, item, inner, flow);
        follow(node.body, inner, flow);
      };
      return followBlock(flow, 'loop', () =>
        items ? items.forEach(round) : followConditional(flow, () => round(UNKNOWN)),
      );
    }
    case 'ForStatement':
    case 'ForInStatement':
    case 'WhileStatement':
    case 'DoWhileStatement':
    case 'SwitchStatement':
      return followBlock(flow, 'loop', () => followConditional(flow, () => run(...childrenOf(node))));
    case 'NewExpression':
      flow.delayed ||= globalName(node.callee) === 'Promise';
      return run(...node.arguments);
    case 'TryStatement': {
      const first = flow.calls.length;
      run(node.block);
      // A call that throws skips the rest, and the script then ends as if all was well.
      if (node.handler) for (const call of flow.calls.slice(first + 1)) call.certain = false;
      return run(node.handler, node.finalizer);
    }
    case 'CatchClause':
    case 'ClassBody':
      return followConditional(flow, () => run(...childrenOf(node)));
    case 'ReturnStatement': {
      const returned = follow(node.argument, scope, flow);
      flow.returned = flow.certain ? returned : UNKNOWN;
      return jumpOutOf(flow, 'function');
    }
    case 'BreakStatement':
    case 'ContinueStatement':
      return jumpOutOf(flow, node.label ? 'function' : 'loop');
    default:
      return run(...childrenOf(node));
  }
}

function followCall({ callee, arguments: given }: CallExpression, scope: ScriptScope, flow: Flow): unknown {
  const isMethod = callee.type === 'MemberExpression';
  const isTool = isMethod && globalName(callee.object) === 'tools' && !scope.has('tools');
  const target = isTool ? undefined : follow(isMethod ? callee.object : callee, scope, flow);
  const name = isMethod ? keyOf(callee.property, callee.computed, scope, flow) : undefined;
  const args = spread(given, scope, flow) ?? [UNKNOWN];
  const [first] = args;
  const list = listOf(target);

  const { certain, delayed } = flow;
  flow.delayed ||= name === 'write_stdin';
  if (isTool && typeof name === 'string') flow.calls.push({ name, input: snapshot(first), certain, delayed });
  else if (isTool) flow.whole = false;
  else if (!isMethod && target instanceof Closure) return enter(target, args, flow);
  else if (list && first instanceof Closure && (name === 'map' || name === 'forEach'))
    return list.map((item, index) => enter(first, [item, index], flow));
  else if (list && name === 'join')
    return typeof (first ?? ',') === 'string'
      ? joined(
          list.map((item) => item ?? ''),
          (first ?? ',') as string,
        )
      : UNKNOWN;
  else if (typeof target === 'string' && name === 'trim') return target.trim();
  else if (globalName(callee) === 'exit') jumpOutOf(flow, 'script');
  else if (globalName(callee) === 'Object.assign') markMutated(first);
  else if (typeof name === 'string' && CHANGES_A_LIST.test(name)) markMutated(target);

  for (const callback of [memberOf(target, name), ...args])
    if (callback instanceof Closure) enterPerhaps(callback, flow);
  return UNKNOWN;
}

function enterPerhaps(closure: Closure, flow: Flow): void {
  const args = closure.node.params.map(() => UNKNOWN);
  followConditional(flow, () => enter(closure, args, flow));
}

function enter(closure: Closure, args: readonly unknown[], flow: Flow): unknown {
  const { node, scope } = closure;
  flow.unentered.delete(closure);
  const inner = new Map(scope);
  const outer = flow.returned;
  node.params.forEach((parameter, at) => bind(parameter, args[at], inner, flow));
  flow.returned = UNKNOWN;
  followBlock(flow, 'function', () => {
    const value = follow(node.body, inner, flow);
    if (node.expression) flow.returned = value;
  });
  const { returned } = flow;
  flow.returned = outer;
  return returned;
}

function bind(pattern: Pattern | null | undefined, value: unknown, scope: ScriptScope, flow: Flow): void {
  if (pattern?.type === 'Identifier') scope.set(pattern.name, { value });
  else if (pattern?.type === 'RestElement') bind(pattern.argument, UNKNOWN, scope, flow);
  else if (pattern?.type === 'AssignmentPattern')
    bind(pattern.left, value === undefined ? follow(pattern.right, scope, flow) : value, scope, flow);
  else if (pattern?.type === 'ArrayPattern')
    pattern.elements.forEach((element, at) =>
      bind(element, listOf(value) ? listOf(value)?.[at] : UNKNOWN, scope, flow),
    );
  else if (pattern?.type === 'ObjectPattern')
    for (const part of pattern.properties) {
      if (part.type === 'RestElement') bind(part, UNKNOWN, scope, flow);
      else bind(part.value, memberOf(value, keyOf(part.key, part.computed, scope, flow)), scope, flow);
    }
}

function assign(target: Pattern | Expression, value: unknown, scope: ScriptScope, flow: Flow): unknown {
  if (target.type === 'MemberExpression') markMutated(follow(target.object, scope, flow));
  else if (target.type !== 'Identifier') for (const box of scope.values()) box.value = UNKNOWN;
  else Object.assign(scope.get(target.name) ?? {}, { value: flow.certain ? value : UNKNOWN });
  return value;
}

/** `undefined` where a spread hides how many there are. */
function spread(
  nodes: readonly (Expression | SpreadElement | null)[],
  scope: ScriptScope,
  flow: Flow,
): unknown[] | undefined {
  const runs = nodes.map((node) =>
    node?.type === 'SpreadElement' ? listOf(follow(node.argument, scope, flow)) : [follow(node, scope, flow)],
  );
  return runs.includes(undefined) ? undefined : runs.flat();
}

function keyOf(key: AnyNode, computed: boolean, scope: ScriptScope, flow: Flow): unknown {
  return !computed && key.type === 'Identifier' ? key.name : follow(key, scope, flow);
}

/** A global's name, such as `String.raw`. */
function globalName(node: AnyNode): string | undefined {
  if (node.type === 'MemberExpression') return `${globalName(node.object)}.${globalName(node.property)}`;
  return node.type === 'Identifier' ? node.name : undefined;
}

function childrenOf(node: AnyNode): AnyNode[] {
  return (Object.values(node) as unknown[])
    .flat()
    .filter((child): child is AnyNode => isData(child) && 'type' in child);
}
