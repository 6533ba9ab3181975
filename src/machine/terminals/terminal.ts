import type { Process } from '../processes/system.ts';
import type { Source } from '../source/source.ts';
import type { Transport } from '../transports/transport.ts';
import type { UserTerminal } from './user-terminal.ts';

/** A program that shows agents in panes, such as tmux, on one host. Nothing here sends a pane a key. */
export interface Terminal {
  /** Its panes, each with its title. `processes` are the user's, where they can be seen. */
  panes(processes: readonly Process[] | undefined): Promise<Pane[]>;
  /** The sockets of the servers that `panes` left out, since they did not answer. */
  silentServers(): string[];
  /** What a pane shows now. */
  text(pane: PaneAddress): Promise<string | undefined>;
}

export interface FocusRequest {
  /** Where the pane is. */
  host: { name: string; source: Source; transport?: Transport };
  sessionKey: string;
  userTerminal: UserTerminal;
  /** Takes the dashboard off the screen while `attach` runs. */
  suspend: (attach: () => Promise<void>) => Promise<void>;
}

/** Enough to find a pane again. */
export interface PaneAddress {
  /** The socket of the server that has the pane. */
  socket: string;
  /** Such as `%3`. */
  id: string;
}

export interface Pane extends PaneAddress {
  /** As the user would name it, such as `pay:2.1`. */
  address: string;
  windowName: string;
  tty: string;
  title: string;
  /** The values of the pane options that the inspector was told to read. */
  options: Readonly<Record<string, string>>;
}
