import type { TerminalApp } from './app.ts';
import { parseList } from './json.ts';

export const wezterm: TerminalApp = {
  name: 'WezTerm',
  isNamedIn: (env) => env.WEZTERM_PANE !== undefined,
  remedy: 'put wezterm on the PATH',
  async find({ env, lineage, run }) {
    const socket = env.WEZTERM_UNIX_SOCKET ? ['env', `WEZTERM_UNIX_SOCKET=${env.WEZTERM_UNIX_SOCKET}`] : [];
    // Left to itself, `cli` would start a server where it finds none.
    const cli = [...socket, 'wezterm', 'cli', '--no-auto-start'];
    const panes = parseList<{ pane_id: number; tty_name: string; title: string }>(
      await run([...cli, 'list', '--format', 'json']),
    );
    const [pane] = lineage.flatMap(({ tty }) => panes.filter((each) => each.tty_name === tty));
    const command = (verb: string): string[] => [...cli, verb, '--pane-id', String(pane?.pane_id)];
    return (
      pane && {
        tty: pane.tty_name,
        title: pane.title,
        textCommand: command('get-text'),
        focusCommand: command('activate-pane'),
      }
    );
  },
};
