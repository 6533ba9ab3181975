// The Mac's terminals, through their scripting dictionaries. Each finds a pane by its tty, given as an argument.
import type { TerminalApp } from './app.ts';

interface ScriptedApp {
  name: string;
  /** Its `TERM_PROGRAM`. */
  program: string;
  bundleId: string;
  /** The loops that reach every pane, the last of which names it `p`. */
  loops: string[];
  /** Expressions about `p`, and the statements that select it. */
  title?: string;
  text?: string;
  select: string[];
}

export const iterm = scripted({
  name: 'iTerm2',
  program: 'iTerm.app',
  bundleId: 'com.googlecode.iterm2',
  loops: ['w in windows', 't in tabs of w', 'p in sessions of t'],
  title: 'name of p',
  text: 'contents of p',
  select: ['select p', 'select t', 'select w'],
});

export const appleTerminal = scripted({
  name: 'Terminal',
  program: 'Apple_Terminal',
  bundleId: 'com.apple.Terminal',
  loops: ['w in windows', 'p in tabs of w'],
  select: ['set selected tab of w to p', 'set index of w to 1'],
});

export const ghostty = {
  ...scripted({
    name: 'Ghostty',
    program: 'ghostty',
    bundleId: 'com.mitchellh.ghostty',
    loops: ['p in terminals'],
    title: 'name of p',
    select: ['focus p'],
  }),
  remedy: 'use a Ghostty later than 1.3.1 on macOS, and allow it under Privacy & Security, Automation',
};

function scripted({ name, program, bundleId, loops, title, text, select }: ScriptedApp): TerminalApp {
  const command = (tty: string, statements: string[]): string[] => {
    const script = [
      'on run argv',
      // Merely addressing an application would launch it.
      `if application id "${bundleId}" is not running then error`,
      `tell application id "${bundleId}"`,
      ...loops.map((loop) => `repeat with ${loop}`),
      'if tty of p is item 1 of argv then',
      ...statements,
      'end if',
      ...loops.map(() => 'end repeat'),
      'end tell',
      'error',
      'end run',
    ];
    return ['osascript', '-e', script.join('\n'), tty];
  };
  return {
    name,
    isNamedIn: (env) => env.TERM_PROGRAM === program,
    remedy: `let your terminal control ${name}, in System Settings under Privacy & Security, Automation`,
    async find({ lineage, run }) {
      for (const tty of new Set(lineage.flatMap((process) => process.tty ?? []))) {
        const output = await run(command(tty, [`return ${title ?? '""'}`]));
        if (output === undefined) continue;
        return {
          tty,
          title: title && output.replace(/\n$/, ''),
          // In a loop, `contents of p` alone would only resolve the loop's reference.
          textCommand: text ? command(tty, ['set p to contents of p', `return ${text}`]) : undefined,
          focusCommand: command(tty, [...select, 'activate', 'return']),
        };
      }
      return undefined;
    },
  };
}
