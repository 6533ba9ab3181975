// Ties an agent to its pane, and reads what the pane shows.
import { posix } from 'node:path';
import type { Inspector, Process } from '../../machine/processes/inspector.ts';
import type { Pane } from '../../machine/terminals/terminal.ts';
import { subjectOf } from '../../session/describe.ts';
import type { Action } from '../../session/events.ts';
import type { PaneLink } from '../../session/presence.ts';
import type { OpenCall } from '../../session/session.ts';

/** Patterns, each with what a text that matches it means. The first match counts. */
export type Patterns<Meaning = string> = readonly (readonly [RegExp, Meaning])[];
type TitleState = 'asking' | 'working' | 'ready';

export interface DialogRules {
  titles?: Patterns<TitleState>;
  /** What the start-up dialog on this screen asks for, if there is one: "trust this folder". */
  startup(screen: string): string | undefined;
  /** The evidence to give for such a dialog, in place of "its pane shows a dialog". */
  because?: string;
  /** The vendor opens its session before these dialogs are answered, so they can be up until the first prompt. */
  followClaim?: boolean;
}

export interface AgentPanes {
  /** Where a person goes to find the agent. It may show an editor, with the agent in a terminal inside. */
  paneLink: PaneLink | undefined;
  /** The options that the user has set on that pane. */
  paneOptions: Pane['options'];
  pane: OwnPane | undefined;
}

/** A pane whose title and text are the agent's own. Only its type is exported, so only `panesOf` can make one. */
class OwnPane {
  readonly title: string;
  /** `undefined` proves nothing: a user can turn the changing title off. */
  readonly titleSays: TitleState | undefined;
  /** It starts a process, so ask only when in doubt. */
  readonly text: () => Promise<string | undefined>;
  /** A private member makes the type nominal: no object literal can stand in for it. */
  readonly #pane: Pane;

  constructor(pane: Pane, { titles = [] }: DialogRules, inspector: Inspector) {
    this.title = pane.title;
    this.titleSays = meaningOf(pane.title, titles);
    this.#pane = pane;
    this.text = () => inspector.paneText(this.#pane);
  }
}
export type { OwnPane };

/** An editor or `script` gives the agent a terminal of its own, so the pane may be on an ancestor's terminal. */
export async function panesOf(process: Process, rules: DialogRules, inspector: Inspector): Promise<AgentPanes> {
  const processes = (await inspector.processes()) ?? [];
  const lineage = new Set([process]);
  for (const child of lineage) lineage.add(processes.find(({ pid }) => pid === child.parentPid) ?? child);
  const ttys = [...lineage].flatMap(({ tty }) => tty ?? []);
  const panes = ttys.length > 0 ? await inspector.panes() : [];
  const [pane] = ttys.flatMap((tty) => panes.filter((each) => each.tty === tty));
  return {
    paneLink: pane && { socket: pane.socket, id: pane.id, address: pane.address, windowName: pane.windowName },
    paneOptions: pane?.options ?? {},
    pane: pane && pane.tty === process.tty ? new OwnPane(pane, rules, inspector) : undefined,
  };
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
