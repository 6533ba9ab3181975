import { constants } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { UserTerminal } from '../../machine/terminals/user-terminal.ts';
import type { Notice } from './notice.ts';
import { type Protocol, protocolFor, sequenceFor, throughTmux } from './protocols.ts';

const FLAGS = constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK;

/** Rings the terminal that the user sits at, and asks it for a desktop notice. */
export async function raise(notice: Notice, terminal: UserTerminal, chosen?: Protocol): Promise<void> {
  const { tmux } = terminal;
  // tmux passes a sequence on only if it is set to, and by default never from a hidden pane. So go to its clients.
  const clients = tmux ? (await tmux.clients()).filter(({ control }) => !control) : [];
  const writes = await Promise.allSettled(
    clients.map((client) =>
      writeFile(client.tty, sequenceFor(notice, chosen ?? protocolFor(client.terminal)), { flag: FLAGS }),
    ),
  );
  if (writes.some(({ status }) => status === 'fulfilled')) return;
  terminal.write(sequenceFor(notice, chosen ?? protocolFor(terminal.env.TERM), tmux && throughTmux));
}
