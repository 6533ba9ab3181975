import { basename } from 'node:path/posix';
import type { TerminalApp } from './app.ts';
import { parseList } from './json.ts';

export const zellij: TerminalApp = {
  name: 'zellij',
  isNamedIn: (env) => env.ZELLIJ_PANE_ID !== undefined,
  remedy: 'use zellij 0.44 or later',
  async find({ env: { ZELLIJ_SESSION_NAME: name = '', ZELLIJ_PANE_ID: id = '' }, lineage, processes, run }) {
    // Its server is started as `zellij --server SOCKET`, and the socket bears the session's name.
    const isServer = (argv: string[]): boolean =>
      basename(argv[0] ?? '') === 'zellij' && argv.join(' ').endsWith(`/${name}`);
    const shell = lineage.find(({ parentPid }) =>
      processes.some(({ pid, argv }) => pid === parentPid && isServer(argv)),
    );
    if (!shell || name.startsWith('-')) return undefined;
    const action = ['zellij', '--session', name, 'action'];
    const panes = parseList<{ id: number; is_plugin: boolean; title: string }>(
      await run([...action, 'list-panes', '--json']),
    );
    const pane = panes.find((each) => !each.is_plugin && String(each.id) === id);
    return (
      pane && {
        tty: shell.tty,
        title: pane.title,
        textCommand: [...action, 'dump-screen', '--pane-id', id],
        focusCommand: [...action, 'focus-pane-id', id],
        session: { attachCommand: ['zellij', 'attach', name], variable: 'ZELLIJ_SESSION_NAME', name },
      }
    );
  },
};
