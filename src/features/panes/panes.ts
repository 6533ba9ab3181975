import type { Fleet } from '../../fleet/fleet.ts';
import type { FleetOptions, HostSpec } from '../../fleet/options.ts';
import { localSource } from '../../machine/source/local.ts';
import type { FocusRequest } from '../../machine/terminals/terminal.ts';
import { focusTmux, isInView, isOnServer, showCommand } from '../../machine/terminals/tmux/focus.ts';
import { socketIn, type TmuxClient, TmuxServer } from '../../machine/terminals/tmux/server.ts';
import { copyToClipboard, type UserTerminal } from '../../machine/terminals/user-terminal.ts';
import type { SessionState } from '../../session/state.ts';
import { quoteArgv } from '../../shell/quote.ts';
import { oneLine } from '../../text/clean.ts';
import { refused, reopen, type Reopening } from './reopen.ts';
import { homeSetting, resumeArgv, resumeCommand } from './resume.ts';
import { type LiveScreen, openLiveScreen } from './live-screen.ts';
import { untilBackAtWork, wayBackFromAttaching, wayBackInTmux } from './visit.ts';

type Arrival =
  { kind: 'arrived' } | { kind: 'resume'; message: string; command: string } | { kind: 'nowhere'; message: string };

export type Suspend = FocusRequest['suspend'];

/** Takes the user to sessions. It selects panes and attaches to them, and never sends them a key. */
export interface Panes {
  goTo: (state: SessionState, suspend: Suspend) => Promise<Arrival>;
  /** Starts an exited session's agent again, in `folder` if that is given. */
  resume: (state: SessionState, suspend: Suspend, folder?: string) => Promise<Reopening>;
  /** Goes there, and comes back once the agent is working again, unless the user has moved on. `onBack` hears of that. */
  visit: (state: SessionState, suspend: Suspend, onBack: () => void) => Promise<Arrival>;
  /** Whether tmux shows the user some other window than the one that fleetwatch runs in. */
  isOwnPaneHidden: () => Promise<boolean>;
  screen: LiveScreen;
  copy: (text: string) => Promise<void>;
}

/** Which session the user is looking at. */
export interface UserFocus {
  userTerminal: UserTerminal;
  /** Whether a client of the user's own tmux server is at this session. */
  isAt: (client: TmuxClient, state: SessionState) => boolean;
  isInView: (state: SessionState) => Promise<boolean>;
}

interface PanesOptions extends Pick<FleetOptions, 'hosts' | 'adapters'> {
  /** The hosts and panes are made up, and real ones may bear their names. */
  demo?: boolean;
}

const WHY_NO_PANE = {
  nobody: 'It has exited.',
  background: 'It has no terminal.',
  unknown: 'No pane is known for it.',
};

export function openPanes(
  options: PanesOptions,
  fleet: Pick<Fleet, 'state' | 'subscribe'>,
  given: UserTerminal,
): Panes & UserFocus {
  const socket = socketIn(given.env);
  const own = socket === undefined ? undefined : new TmuxServer(localSource(given.env), socket);
  const userTerminal = { ...given, tmux: own };
  /** A key that is pressed twice must not start two agents on one transcript. */
  const resuming = new Set<string>();
  const hostOf = (state: SessionState): HostSpec | undefined => options.hosts.find(({ name }) => name === state.host);

  async function withoutPane(state: SessionState, host: HostSpec, request: FocusRequest): Promise<Arrival> {
    const { holder, pid, attach } = state.presence;
    if (holder === 'terminal') {
      if (pid === undefined || options.demo) return nowhere('It runs outside tmux.');
      const { goOutsideTmux } = await import('./other-terminals.ts');
      const obstacle = await goOutsideTmux(pid, host, request).catch(() => `It runs outside tmux, as process ${pid}.`);
      return obstacle === undefined ? { kind: 'arrived' } : nowhere(obstacle);
    }
    const adapter = options.adapters.find(({ vendor }) => vendor === state.vendor);
    const { userHome = '' } = fleet.state().hosts.find(({ name }) => name === state.host) ?? {};
    if (adapter && attach && !options.demo) {
      const line = quoteArgv([...homeSetting(adapter, state.home, userHome), ...attach], 'any');
      return (await showCommand(line, request))
        ? { kind: 'arrived' }
        : { kind: 'resume', message: 'It could not be attached to.', command: line };
    }
    const command = adapter && state.transcript && resumeCommand(state, adapter, userHome, hostOf(state)?.transport);
    return command ? { kind: 'resume', message: WHY_NO_PANE[holder], command } : nowhere(WHY_NO_PANE[holder]);
  }

  let visiting = new AbortController();
  const panes: Panes & UserFocus = {
    userTerminal,
    async visit(state, suspend, onBack) {
      visiting.abort();
      const thisVisit = (visiting = new AbortController());
      const [{ pane }, host] = [state.presence, hostOf(state)];
      if (!pane || !host || state.stale || options.demo) return panes.goTo(state, suspend);
      const goBack = own
        ? wayBackInTmux(own, given.env.TMUX_PANE ?? '', (client) => panes.isAt(client, state))
        : await wayBackFromAttaching(new TmuxServer(host.source, pane.socket), pane.id);
      untilBackAtWork(fleet, state, thisVisit.signal)
        .then(() => (thisVisit.signal.aborted ? undefined : goBack(onBack)))
        // It fails only when the host is out of reach, and then the attachment ends by itself.
        .catch(() => {});
      const arrival = await panes.goTo(state, suspend);
      // Outside tmux, `goTo` lasts until the terminal has detached.
      if (!own || arrival.kind !== 'arrived') thisVisit.abort();
      return arrival;
    },
    async isOwnPaneHidden() {
      const pane = given.env.TMUX_PANE;
      return own && pane ? isHidden(own, pane).catch(() => false) : false;
    },
    screen: openLiveScreen(options.hosts),
    copy: (text) => copyToClipboard(text, userTerminal),
    async goTo(state, suspend) {
      const [{ pane }, host] = [state.presence, hostOf(state)];
      if (state.stale || !host) return nowhere(`${state.host} is out of reach.`);
      const request = { host, sessionKey: state.key, userTerminal, suspend };
      if (!pane) return withoutPane(state, host, request);
      if (options.demo) return nowhere(`Outside the demo, this goes to tmux pane ${pane.address}.`);
      const arrived = await focusTmux(pane, request);
      return arrived ? { kind: 'arrived' } : nowhere(`tmux could not go to ${pane.address}.`);
    },
    async resume(state, suspend, folder) {
      const host = hostOf(state);
      const adapter = options.adapters.find(({ vendor }) => vendor === state.vendor);
      if (state.stale || !host) return refused(`${state.host} is out of reach.`);
      if (state.verdict.state !== 'done' && state.presence.holder !== 'nobody')
        return refused('It has not exited. o goes to its pane.');
      if (options.demo) return refused('Outside the demo, this resumes it in a new tmux window.');
      const argv = adapter && resumeArgv(state, adapter, (await host.source.connect()).home);
      if (!argv) return refused(`${state.vendor} has no command that resumes a session.`);
      if (resuming.has(state.key)) return refused('It is being resumed.');
      resuming.add(state.key);
      const request = { host, userTerminal, suspend, argv, folder };
      return reopen(state, fleet.state(), request).finally(() => resuming.delete(state.key));
    },
    isAt(client, state) {
      const [{ pane }, host] = [state.presence, hostOf(state)];
      if (!pane || !host) return false;
      return own && isOnServer(own, pane, host) ? client.pane === pane.id : client.showing === oneLine(state.key);
    },
    async isInView(state) {
      const [{ pane }, host] = [state.presence, hostOf(state)];
      // It fails only when the host is out of reach.
      return pane && host ? isInView(pane, host, own).catch(() => false) : false;
    },
  };
  return panes;
}

async function isHidden(server: TmuxServer, pane: string): Promise<boolean> {
  const { stdout } = await server.run(
    ['display-message', '-p', '-t', pane, '#{window_active_clients} #{window_zoomed_flag} #{pane_active}'],
    ['list-clients', '-F', 'client'],
  );
  const [viewers, isZoomed, isActive, anyClient] = stdout.split(/\s/);
  // With no client at all, nobody is on their way back from another window.
  return Boolean(anyClient) && (viewers === '0' || (isZoomed === '1' && isActive === '0'));
}

function nowhere(message: string): Arrival {
  return { kind: 'nowhere', message: oneLine(message) };
}
