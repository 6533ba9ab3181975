// A second client of Codex's shared daemon: JSON-RPC over a WebSocket, on a Unix socket in Codex's home.
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import WebSocket from 'ws';
import { asObject, asText, type Json, parseJson } from '../../../store/json.ts';
import type { HomeAccess } from '../../answering.ts';
import { codexCommand } from './command.ts';

const SOCKET_FOLDER = 'app-server-control';
const SOCKET_NAME = 'app-server-control.sock';
/** Over ssh this includes logging in. */
const CONNECTS_MS = 15_000;
const REPLIES_MS = 10_000;

// Codex 0.177 puts the name of each new client in the User-Agent of every session's model requests, unless the name is
// the one that it gives its own tools for the daemon. Watching must change nothing, so the title says who this is.
const CLIENT_INFO = { name: 'codex_app_server_daemon', title: 'fleetwatch', version: '1' };
/** The text of a turn, as it streams. */
const UNWANTED_NOTIFICATIONS = [
  'item/agentMessage/delta',
  'item/commandExecution/outputDelta',
  'item/plan/delta',
  'item/reasoning/summaryTextDelta',
  'item/reasoning/textDelta',
  'turn/diff/updated',
];

/** A notification, or with an `id` a request that waits for a reply. */
export interface DaemonMessage {
  method: string;
  id?: string | number;
  params: Json;
}

/** The daemon understood a call and turned it down. */
export class CallRejected extends Error {}

export class DaemonClient {
  readonly #socket: WebSocket;
  readonly #calls = new Map<unknown, (reply: Json | Error) => void>();
  #callCount = 0;

  /** `undefined` if this home has no daemon. It never starts one. */
  static async connect(
    access: HomeAccess,
    onMessage: (message: DaemonMessage) => void,
    onClose: () => void,
  ): Promise<DaemonClient | undefined> {
    const folder = `${access.home}/${SOCKET_FOLDER}`;
    const [names] = await access.source.list([folder]);
    if (!names?.includes(SOCKET_NAME)) return undefined;
    const path = `${folder}/${SOCKET_NAME}`;
    const relay = codexCommand(access.home, ['app-server', 'proxy', '--sock', path]);
    const client = new DaemonClient(await access.connect(path, relay), onMessage, onClose);
    try {
      await once(client.#socket, 'open', { signal: AbortSignal.timeout(CONNECTS_MS) });
      const capabilities = { experimentalApi: true, optOutNotificationMethods: UNWANTED_NOTIFICATIONS };
      await client.call('initialize', { clientInfo: CLIENT_INFO, capabilities });
      client.#socket.send(JSON.stringify({ method: 'initialized' }));
      return client;
    } catch (error) {
      client.close();
      throw new Error("Codex's daemon does not answer", { cause: error });
    }
  }

  private constructor(stream: Duplex, onMessage: (message: DaemonMessage) => void, onClose: () => void) {
    this.#socket = new WebSocket('ws://localhost/', { createConnection: () => stream, perMessageDeflate: false });
    // An error is followed by `close`.
    this.#socket.on('error', () => {});
    this.#socket.on('close', () => {
      stream.destroy();
      for (const settle of this.#calls.values()) settle(lost());
      onClose();
    });
    this.#socket.on('message', (data: Buffer) => {
      const message = asObject(parseJson(data.toString()));
      const { method, id } = message as Pick<DaemonMessage, 'id'> & Json;
      if (typeof method === 'string') onMessage({ method, id, params: asObject(message.params) });
      else this.#calls.get(id)?.(message);
    });
  }

  get isOpen(): boolean {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  async call(method: string, params: object): Promise<Json> {
    if (!this.isOpen) throw lost();
    const id = `fleetwatch-${++this.#callCount}`;
    const timer = setTimeout(() => this.close(), REPLIES_MS);
    const reply = await new Promise<Json | Error>((settle) => {
      this.#calls.set(id, settle);
      this.#socket.send(JSON.stringify({ id, method, params }));
    });
    clearTimeout(timer);
    this.#calls.delete(id);
    if (reply instanceof Error) throw reply;
    if (reply.error) throw new CallRejected(`Codex said: ${asText(asObject(reply.error).message) ?? 'no'}`);
    return asObject(reply.result);
  }

  /** Answers one of the daemon's requests. It ignores an id that has been answered, and gives no sign of that. */
  reply(id: string | number, result: object): void {
    this.#socket.send(JSON.stringify({ id, result }));
  }

  close(): void {
    this.#socket.terminate();
  }
}

export function lost(): Error {
  return new Error("the link to Codex's daemon was lost");
}
