import { realpathSync } from 'node:fs';
import type { Fleet } from '../../fleet/fleet.ts';
import type { FleetOptions } from '../../fleet/options.ts';
import type { SessionState } from '../../session/state.ts';
import type { PaneLink } from '../../session/presence.ts';
import { localSource } from '../../machine/source/local.ts';
import { oneLine } from '../../text/clean.ts';
import { copy } from './clipboard.ts';
import { resumeCommand } from './resume.ts';
import { type Client, clientsOf, ownSocket, type Server } from './server.ts';
import type { Terminal } from './terminal.ts';
import { attachCommand, attachHere, openWindow, paneAttachedTo, switchTo } from './travel.ts';

type Arrival =
  { kind: 'arrived' } | { kind: 'resume'; message: string; command: string } | { kind: 'nowhere'; message: string };

/** Gives up the terminal while `attach` runs. */
export type Suspend = (attach: () => Promise<void>) => Promise<void>;

/** Takes the user to sessions. It selects panes and attaches to them, and never sends them a key. */
export interface Panes {
  goTo: (state: SessionState, suspend: Suspend) => Promise<Arrival>;
  copy: (text: string) => Promise<void>;
}

export interface Whereabouts {
  /** The server that this process runs under. */
  own: Server | undefined;
  /** Whether a client of that server is at this session. */
  isAt: (client: Client, state: SessionState) => boolean;
  isInView: (state: SessionState) => Promise<boolean>;
}

interface Places extends Pick<FleetOptions, 'hosts' | 'adapters'> {
  /** The hosts and panes are made up, and real ones may bear their names. */
  demo?: boolean;
}

export function openPanes(places: Places, fleet: Pick<Fleet, 'state'>, terminal: Terminal): Panes & Whereabouts {
  const socket = ownSocket(terminal.env);
  const own = socket === undefined ? undefined : { source: localSource(terminal.env), socket };
  const hostOf = (state: SessionState): Places['hosts'][number] | undefined =>
    places.hosts.find(({ name }) => name === state.host);
  const isOwn = (state: SessionState, pane: PaneLink): boolean =>
    own !== undefined && hostOf(state)?.target === undefined && realPath(pane.socket) === realPath(own.socket);
  const farServer = (state: SessionState, pane: PaneLink): string => oneLine(`${state.host}:${pane.socket}`);

  async function travel(state: SessionState, pane: PaneLink, suspend: Suspend): Promise<boolean> {
    if (own && isOwn(state, pane)) return switchTo(own, pane.id);
    const attach = attachCommand(pane, hostOf(state)?.target);
    if (own) {
      const windowName = state.host;
      return openWindow(own, { farServer: farServer(state, pane), windowName, sessionKey: oneLine(state.key), attach });
    }
    let attached = false;
    await suspend(async () => void (attached = await attachHere(attach, terminal)));
    return attached;
  }

  function withoutPane(state: SessionState): Arrival {
    const { holder, pid } = state.presence;
    if (holder === 'terminal') return nowhere(`It runs outside tmux${pid === undefined ? '' : `, as process ${pid}`}.`);
    const adapter = places.adapters.find(({ vendor }) => vendor === state.vendor);
    const host = fleet.state().hosts.find(({ name }) => name === state.host);
    const command = adapter && host && state.transcript !== undefined ? resumeCommand(state, adapter, host) : undefined;
    const message = {
      nobody: 'It has exited.',
      background: 'It has no terminal.',
      unknown: 'No pane is known for it.',
    }[holder];
    return command === undefined ? nowhere(message) : { kind: 'resume', message, command };
  }

  return {
    own,
    copy: (text) => copy(text, terminal),
    async goTo(state, suspend) {
      const { pane } = state.presence;
      if (state.stale) return nowhere(`${state.host} is out of reach.`);
      if (!pane) return withoutPane(state);
      if (places.demo) return nowhere(`Outside the demo, this goes to tmux pane ${pane.address}.`);
      const arrived = await travel(state, pane, suspend);
      return arrived ? { kind: 'arrived' } : nowhere(`tmux could not go to ${pane.address}.`);
    },
    isAt(client, state) {
      const { pane } = state.presence;
      return (
        pane !== undefined && (isOwn(state, pane) ? client.pane === pane.id : client.showing === oneLine(state.key))
      );
    },
    async isInView(state) {
      const { pane } = state.presence;
      const source = hostOf(state)?.source;
      if (!pane || !source || !(await isWatched({ source, socket: pane.socket }, pane.id))) return false;
      if (!own || isOwn(state, pane)) return true;
      // A window of ours stays attached there while the user is elsewhere.
      const window = await paneAttachedTo(own, farServer(state, pane));
      return window === undefined || isWatched(own, window);
    },
  };
}

async function isWatched(server: Server, pane: string): Promise<boolean> {
  return (await clientsOf(server)).some((client) => client.focused && client.pane === pane);
}

function nowhere(message: string): Arrival {
  return { kind: 'nowhere', message: oneLine(message) };
}

function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
