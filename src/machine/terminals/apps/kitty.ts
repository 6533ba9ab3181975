import type { TerminalApp } from './app.ts';
import { parseList } from './json.ts';

interface OsWindow {
  tabs?: { windows?: { id: number; pid: number; title: string }[] }[];
}

export const kitty: TerminalApp = {
  name: 'kitty',
  isNamedIn: (env) => env.KITTY_WINDOW_ID !== undefined,
  remedy: 'set allow_remote_control socket-only and listen_on in kitty.conf',
  async find({ env, lineage, run }) {
    if (!env.KITTY_LISTEN_ON) return undefined;
    const remote = ['kitty', '@', `--to=${env.KITTY_LISTEN_ON}`];
    const tabs = parseList<OsWindow>(await run([...remote, 'ls'])).flatMap((osWindow) => osWindow.tabs ?? []);
    for (const { id, pid, title } of tabs.flatMap((tab) => tab.windows ?? [])) {
      // On macOS kitty starts `login`, which is root's and so not in the lineage.
      const shell = lineage.find((process) => process.pid === pid || process.parentPid === pid);
      const command = (verb: string): string[] => [...remote, verb, `--match=id:${id}`];
      if (shell)
        return { tty: shell.tty, title, textCommand: command('get-text'), focusCommand: command('focus-window') };
    }
    return undefined;
  },
};
