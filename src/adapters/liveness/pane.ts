// Ties an agent to its pane, and reads what the pane shows.
import { posix } from 'node:path';
import type { Inspector, Process } from '../../machine/processes/inspector.ts';
import type { PaneView } from '../../machine/terminals/app-panes.ts';
import type { Pane } from '../../machine/terminals/terminal.ts';
import { subjectOf } from '../../session/describe.ts';
import type { Action } from '../../session/events.ts';
import type { PaneLink } from '../../session/presence.ts';
import type { OpenCall } from '../../session/session.ts';
import { withAncestors } from '../../machine/processes/system.ts';
import { memoised } from '../../text/memo.ts';

/** Patterns, each with what a text that matches it means. The first match counts. */
export type Patterns<Meaning = string> = readonly (readonly [RegExp, Meaning])[];
type TitleState = 'asking' | 'working' | 'ready';

export interface DialogRules {
  titles?: Patterns<TitleState>;
  /** What the start-up dialog on this screen asks for, if there is one: "trust this folder". */
  startup(screen: string): string | undefined;
  /** The vendor opens its session before these dialogs are answered, so they can be up until the first prompt. */
  followClaim?: boolean;
}

export interface AgentPanes {
  /** Where a person goes to find the agent. It may show an editor, with the agent in a terminal inside. */
  paneLink?: PaneLink;
  /** The options that the user has set on that pane. */
  paneOptions: Pane['options'];
  pane?: OwnPane;
}

declare const OWN: unique symbol;

/** A pane whose title and text are the agent's own. No other file can name its brand, so only this one makes any. */
export interface OwnPane {
  readonly [OWN]: true;
  title: string;
  /** `undefined` proves nothing: a user can turn the changing title off. */
  titleSays: TitleState | undefined;
  /** It starts a process, so ask only when in doubt. */
  text(): Promise<string | undefined>;
}

// Every agent asks, of the same lists.
const byPid = memoised((processes: readonly Process[]) => new Map(processes.map((each) => [each.pid, each])));
const byTty = memoised((panes: readonly Pane[]) => new Map(panes.toReversed().map((each) => [each.tty, each])));

/** An editor or `script` gives the agent a terminal of its own, so the pane may be on an ancestor's terminal. */
export async function panesOf(process: Process, rules: DialogRules, inspector: Inspector): Promise<AgentPanes> {
  const lineage = withAncestors(process, byPid((await inspector.processes()) ?? []));
  const ttys = lineage.flatMap(({ tty }) => tty ?? []);
  const panes = byTty(ttys.length > 0 ? await inspector.panes() : []);
  const [pane] = ttys.flatMap((tty) => panes.get(tty) ?? []);
  if (!pane) return { paneOptions: {} };
  const { socket, id, address, windowName, title, tty, options: paneOptions } = pane;
  const own = ownPane({ title, text: () => inspector.paneText(pane) }, rules);
  return { paneLink: { socket, id, address, windowName }, paneOptions, pane: tty === process.tty ? own : undefined };
}

/** The agent's own pane in a terminal other than tmux. `sign` is whatever else is known of the agent. */
export async function paneOutsideTmux(
  process: Process,
  sign: string,
  rules: DialogRules,
  inspector: Inspector,
): Promise<OwnPane | undefined> {
  const view = await inspector.paneOutsideTmux(process, sign);
  return view && ownPane(view, rules);
}

function ownPane(view: PaneView, { titles = [] }: DialogRules): OwnPane {
  return { ...view, titleSays: meaningOf(view.title, titles) } as OwnPane;
}

export function meaningOf<Meaning>(text: string, patterns: Patterns<Meaning>): Meaning | undefined {
  return patterns.find(([pattern]) => pattern.test(text))?.[1];
}

/** The call that a dialog is about. One command may be the start of another, so the longest match wins. */
export function callShownIn(dialog: string, calls: readonly OpenCall[], maxLength: number): OpenCall | undefined {
  // A dialog wraps its lines inside a border.
  const unwrapped = (text: string): string => text.replace(/[\s│]/g, '');
  return calls
    .map((call) => ({ call, words: unwrapped(wordsShownFor(call.action)).slice(0, maxLength) }))
    .filter(({ words }) => words !== '' && unwrapped(dialog).includes(words))
    .sort((a, b) => b.words.length - a.words.length)[0]?.call;
}

function wordsShownFor(action: Action): string {
  if (action.type === 'mcp') return action.tool;
  if (action.type === 'question') return action.questions[0]?.text ?? '';
  const subject = subjectOf(action, undefined);
  // A dialog may shorten a path.
  return action.type === 'read' || action.type === 'edit' ? posix.basename(subject) : subject;
}
