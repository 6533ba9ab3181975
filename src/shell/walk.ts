import type { Command, SyntaxNode } from 'unbash';
import { isCheck } from './checks.ts';
import { pathOf, type OutputPiece, type ShellScope } from './flow.ts';
import { MAX_NESTING, parseScript } from './parse.ts';
import { splitArguments, programName, toWord, type Word } from './words.ts';
import { applyBehaviour } from './behaviour.ts';
import { behaviourOf } from './programs.ts';
import { redirectionsOf, redirect } from './redirects.ts';
import { scriptIndex } from './typed.ts';
import { unwrap } from './wrappers.ts';

/** What is piped in; absent where nothing is. */
type Input = OutputPiece[] | undefined;

const UNKNOWN_OUTPUT: OutputPiece = { kind: 'output', category: 'other' };

/** Follows a script without running it, and gives what it prints. A script that does not parse is not guessed at. */
export function walkScript(script: string, input: Input, scope: ShellScope): OutputPiece[] {
  const statements = parseScript(script);
  return statements ? walkAll(statements, input, scope) : [UNKNOWN_OUTPUT];
}

/** The first command that prints anything is taken to have used up the input. */
function walkAll(nodes: readonly (SyntaxNode | undefined)[], input: Input, scope: ShellScope): OutputPiece[] {
  const printed: OutputPiece[] = [];
  for (const node of nodes) {
    if (node) for (const piece of walk(node, printed.length === 0 ? input : undefined, scope)) printed.push(piece);
  }
  return printed;
}

function walk(node: SyntaxNode, input: Input, scope: ShellScope): OutputPiece[] {
  switch (node.type) {
    case 'Command':
      return walkCommand(node, input, scope);
    case 'Statement':
      return walk(node.command, input, node.background ? { ...scope } : scope);
    case 'AndOr':
      return walkAll(node.commands, input, scope);
    case 'CompoundList':
      return nested(scope, () => walkAll(node.commands, input, scope));
    case 'Pipeline': {
      const stageScope = (): ShellScope => (node.commands.length > 1 ? { ...scope } : scope);
      return node.commands.reduce((piped: Input, stage) => walk(stage, piped, stageScope()), input) ?? [];
    }
    case 'Redirected': {
      const redirections = redirectionsOf(node.redirects, scope);
      return redirect(walk(node.command, redirections.input ?? input, scope), redirections, scope);
    }
    case 'Subshell':
      return walk(node.body, input, { ...scope });
    case 'BraceGroup':
    case 'For':
    case 'ArithmeticFor':
    case 'CaseItem':
      return walk(node.body, input, scope);
    case 'While':
      return walkAll([node.clause, node.body], input, scope);
    case 'If':
      return walkAll([node.clause, node.then, ...node.elif, node.else], input, scope);
    case 'Elif':
      return walkAll([node.clause, node.then], input, scope);
    case 'Case':
      return walkAll(node.items, input, scope);
    default:
      return [];
  }
}

function nested(scope: ShellScope, follow: () => OutputPiece[]): OutputPiece[] {
  if (scope.depth >= MAX_NESTING) return [UNKNOWN_OUTPUT];
  scope.depth++;
  const printed = follow();
  scope.depth--;
  return printed;
}

function walkCommand(command: Command, piped: Input, scope: ShellScope): OutputPiece[] {
  const redirections = redirectionsOf(command.redirects, scope);
  const { words, folders } = unwrap(command.name ? [command.name, ...command.args].map(toWord) : []);
  const inner = folders.reduce((outer, folder) => ({ ...outer, folder: pathOf(folder, outer) ?? null }), scope);
  return redirect(
    walkProgram(words, redirections.input ?? piped, redirections.inlineInput, inner),
    redirections,
    scope,
  );
}

function walkProgram(words: Word[], input: Input, inlineInput: string | undefined, scope: ShellScope): OutputPiece[] {
  const [program, ...args] = words;
  if (!program) return [];
  const name = programName(program.text);
  if (name === 'cd' || name === 'pushd' || name === 'popd') {
    const [target = { text: '~', known: name === 'cd' }] = splitArguments(args).operands;
    scope.folder = target.text === '-' ? null : (pathOf(target, scope) ?? null);
    return [];
  }

  const texts = args.map(({ text }) => text);
  if (isCheck(name, texts)) scope.sideEffects.checks = true;
  const script = name.endsWith('sh') ? words[scriptIndex(words.map(({ text }) => text)) ?? -1] : undefined;
  if (!script) return applyBehaviour(behaviourOf(name, args, inlineInput), input, scope);
  // What the outer shell fills in stays an expansion for the inner one, unless quotes or `xargs` hide it.
  if (!script.known && /['{]/.test(script.text)) return [UNKNOWN_OUTPUT];
  return nested(scope, () => walkScript(script.text, input, { ...scope }));
}
