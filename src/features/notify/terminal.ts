import { constants } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { notifyMac, type UserTerminal } from '../../machine/terminals/user-terminal.ts';
import type { Notice } from './notice.ts';
import { type Protocol, protocolFor, sequenceFor, throughTmux } from './protocols.ts';

const FLAGS = constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK;

/** Rings the terminal that the user sits at, and asks it for a desktop notice. */
export async function raise(notice: Notice, terminal: UserTerminal, chosen?: Protocol): Promise<void> {
  const { tmux } = terminal;
  // Terminal.app knows no such sequence. Under tmux, only this variable still tells that it is the terminal.
  const isAppleTerminal =
    terminal.env.TERM_PROGRAM === 'Apple_Terminal' || terminal.env.__CFBundleIdentifier === 'com.apple.Terminal';
  if (isAppleTerminal && !chosen && (await notifyMac(notice.title, notice.body, terminal.env))) chosen = 'bell';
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
