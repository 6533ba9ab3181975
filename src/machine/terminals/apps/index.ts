import { basename } from 'node:path/posix';
import { withAncestors, type Process, type ProcessDetails } from '../../processes/system.ts';
import { KILLED, type Source } from '../../source/source.ts';
import type { AppPane } from './app.ts';
import { appleTerminal, ghostty, iterm } from './apple.ts';
import { kitty } from './kitty.ts';
import { screen } from './screen.ts';
import { wezterm } from './wezterm.ts';
import { zellij } from './zellij.ts';

/** The multiplexers come first: inside one, the variables of the terminal around it are set too. */
const APPS = [screen, zellij, kitty, wezterm, iterm, ghostty, appleTerminal];

/** Where an agent runs, outside tmux. */
export interface AppLocation {
  /** As the user would call it. */
  app: string | undefined;
  pane?: AppPane;
  remedy?: string;
}

export async function locateInApp(
  agent: Process,
  { env }: Pick<ProcessDetails, 'env'>,
  processes: readonly Process[],
  source: Pick<Source, 'runSlow'>,
): Promise<AppLocation> {
  const ancestry = withAncestors(agent, new Map(processes.map((process) => [process.pid, process])));
  const end = ancestry.findIndex(({ tty }) => tty === undefined);
  const lineage = end < 0 ? ancestry : ancestry.slice(0, end);
  const named = APPS.filter((app) => app.isNamedIn(env));
  for (const app of named) {
    let isSilent = false;
    const run = async (command: readonly string[]): Promise<string | undefined> => {
      const { status, stdout } = await source.runSlow(command);
      isSilent ||= status === KILLED;
      return status === 0 ? stdout : undefined;
    };
    const pane = await app.find({ env, lineage, processes, run });
    if (pane) return { app: app.name, pane };
    // A Mac holds the call while it asks for permission, so the usual remedy may still be the right one.
    const remedy = [`try again once ${app.name} answers`, ...(app.remedy ? [app.remedy] : [])].join(', or ');
    if (isSilent) return { app: app.name, remedy };
  }
  // An editor started from a terminal inherits that one's variables, but sets this itself.
  if (env.TERM_PROGRAM === 'vscode') return { app: 'VS Code' };
  const owner = ancestry[end]?.argv[0]?.replace(/:.*/, '');
  return { app: named[0]?.name ?? (owner ? basename(owner) : env.TERM_PROGRAM), remedy: named[0]?.remedy };
}

export async function outputOf(
  source: Pick<Source, 'runSlow'>,
  command: readonly string[],
): Promise<string | undefined> {
  const { status, stdout } = await source.runSlow(command);
  return status === 0 ? stdout : undefined;
}
