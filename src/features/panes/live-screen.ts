import type { HostSpec } from '../../fleet/options.ts';
import { TmuxServer } from '../../machine/terminals/tmux/server.ts';
import type { SessionState } from '../../session/state.ts';

/** Each look starts a process, so a screen that stays the same is looked at less and less often. */
const FASTEST_MS = 400;
const SLOWEST_MS = 2000;

/** Keeps the text of one session's pane current. Its functions need no `this`. */
export interface LiveScreen {
  /** Changes whose pane is read. With `undefined`, or a session that has no pane, none is. */
  follow: (state: SessionState | undefined) => void;
  /** Untrusted text, with each run of blank rows made one. */
  rowsOf: (state: SessionState) => readonly string[] | undefined;
  subscribe: (listener: () => void) => () => void;
}

export function openLiveScreen(hosts: readonly HostSpec[]): LiveScreen {
  const listeners = new Set<() => void>();
  let followed: { pane: string; rows?: string[]; timer?: NodeJS.Timeout } | undefined;

  function follow(state: SessionState | undefined): void {
    const name = state && paneName(state);
    if (name === followed?.pane) return;
    clearTimeout(followed?.timer);
    const [pane, host] = [state?.presence.pane, hosts.find((spec) => spec.name === state?.host)];
    if (!name || !pane || !host) return void (followed = undefined);
    const screen: NonNullable<typeof followed> = (followed = { pane: name });
    const server = new TmuxServer(host.source, pane.socket);

    async function look(lastWaitMs: number): Promise<void> {
      // It fails only when the host is out of reach, which the row says.
      const result = await server.run(['capture-pane', '-p', '-t', pane?.id ?? '']).catch(() => undefined);
      if (followed !== screen) return;
      const rows = result?.status === 0 ? rowsIn(result.stdout) : screen.rows;
      const hasChanged = rows?.join('\n') !== screen.rows?.join('\n');
      const waitMs = hasChanged ? FASTEST_MS : Math.min(SLOWEST_MS, lastWaitMs * 1.5);
      screen.timer = setTimeout(() => void look(waitMs), waitMs).unref();
      if (!hasChanged) return;
      screen.rows = rows;
      for (const listener of listeners) listener();
    }
    void look(FASTEST_MS);
  }

  return {
    follow,
    rowsOf: (state) => (followed?.pane === paneName(state) ? followed?.rows : undefined),
    subscribe(listener) {
      listeners.add(listener);
      return () => {
        listeners.delete(listener);
        if (listeners.size === 0) follow(undefined);
      };
    },
  };
}

function paneName({ host, presence: { pane }, stale }: SessionState): string | undefined {
  return pane && !stale ? `${host}\n${pane.socket}\n${pane.id}` : undefined;
}

function rowsIn(text: string): string[] {
  const rows = text
    .trimEnd()
    .split('\n')
    .map((row) => row.trimEnd());
  return rows.filter((row, at) => row !== '' || Boolean(rows[at - 1]));
}
