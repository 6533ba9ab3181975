import type { Process, ProcessDetails } from '../../processes/system.ts';

/**
 * A terminal other than tmux. These cost too much to poll, so one is asked only about one agent: when the user goes to it,
 * or when its title could settle a doubt. Nothing here sends a pane a key.
 */
export interface TerminalApp {
  name: string;
  /** Whether the agent's environment names it. Variables are inherited and go stale, so `find` must confirm by pid or tty. */
  isNamedIn(env: ProcessDetails['env']): boolean;
  find(agent: AgentTerminal): Promise<AppPane | undefined>;
  /** What the user can do if `find` finds nothing, as a clause in lower case. */
  remedy?: string;
}

interface AgentTerminal {
  env: ProcessDetails['env'];
  /** The agent, then its ancestors as far as they have a tty. An editor between them gives the agent a tty of its own. */
  lineage: readonly Process[];
  /** All of the user's. */
  processes: readonly Process[];
  /** Gives what a command prints on the agent's host, or `undefined` if it fails. */
  run: (command: readonly string[]) => Promise<string | undefined>;
}

export interface AppPane {
  tty: string | undefined;
  title?: string;
  /** Commands that print what it shows, and that select it. */
  textCommand?: string[];
  focusCommand: string[];
  /** For a multiplexer, whose selected pane may be on no screen: how to attach, and the variable that shows that the user is attached. */
  session?: { attachCommand: string[]; variable: string; name: string };
}
