// What the daemon says of its loaded threads, and the requests that they have open.
import { asObject, asObjects, asText, asTexts, type Json } from '../../../store/json.ts';
import { type HomeAccess, type ListedRequest, pollFor } from '../../answering.ts';
import { CallRejected, DaemonClient, type DaemonMessage } from './daemon.ts';
import { listedRequest, PATCH } from './protocol.ts';

/** After `thread/resume` has been answered, the daemon sends the thread's open requests again. */
const REPLAYS_MS = 1000;

export interface DaemonThread {
  id: string;
  parent?: string;
  activity: 'asking' | 'working' | 'resting';
}

export interface OpenRequest extends DaemonMessage {
  id: string | number;
  threadId: string;
}

export class DaemonThreads {
  /** Absent until `connect` has succeeded. */
  client: DaemonClient | undefined;
  readonly #threads = new Map<string, DaemonThread>();
  readonly #joined = new Set<string>();
  readonly #requests = new Map<unknown, OpenRequest>();
  readonly #patches = new Map<unknown, Json>();
  readonly #onEvent: (message?: DaemonMessage) => void;

  /** `onEvent` hears of each message once it has been taken in, and with no message that the link has closed. */
  constructor(onEvent: (message?: DaemonMessage) => void) {
    this.#onEvent = onEvent;
  }

  async connect(access: HomeAccess): Promise<DaemonClient | undefined> {
    const receive = (message: DaemonMessage): void => {
      this.#takeIn(message);
      this.#onEvent(message);
    };
    return (this.client = await DaemonClient.connect(access, receive, this.#onEvent));
  }

  /** The thread, if it is loaded, then its subagents at any depth. */
  family(id: string): DaemonThread[] {
    const thread = this.#threads.get(id);
    const children = [...this.#threads.values()].filter(({ parent }) => parent === id);
    return [...(thread ? [thread] : []), ...children.flatMap((child) => this.family(child.id))];
  }

  /** Those of a thread and its subagents, oldest first, as its terminal shows them. */
  requests(id: string): OpenRequest[] {
    const family = new Set(this.family(id).map((thread) => thread.id));
    const open = [...this.#requests.values()].filter(({ threadId }) => family.has(threadId));
    return open.sort((a, b) => Number(a.id) - Number(b.id));
  }

  isOpen({ id }: OpenRequest): boolean {
    return this.#requests.has(id);
  }

  describe(request: OpenRequest): ListedRequest | undefined {
    return listedRequest(request, this.#patches.get(request.params.itemId));
  }

  /** Reads how these threads and their subagents stand. */
  async readStatuses(ids: readonly string[]): Promise<void> {
    const loaded = asTexts((await this.#call('thread/loaded/list', {})).data);
    for (const id of this.#threads.keys()) if (!loaded.includes(id)) this.#threads.delete(id);
    const wanted = new Set(ids.flatMap((id) => this.family(id)).map(({ id }) => id));
    await Promise.all(loaded.filter((id) => wanted.has(id) || !this.#threads.has(id)).map((id) => this.#read(id)));
  }

  /**
   * Subscribes to those of these families' threads that ask, and to no other. `thread/resume` would load a thread that
   * is not loaded, and a subscriber keeps one from being unloaded; neither can happen to a thread in mid-turn.
   */
  async joinAsking(ids: readonly string[]): Promise<void> {
    await this.readStatuses(ids);
    const asking = ids
      .flatMap((id) => this.family(id))
      .flatMap(({ id, activity }) => (activity === 'asking' ? id : []));
    const over = [...this.#joined].filter((id) => !asking.includes(id));
    await Promise.all([...over.map((id) => this.#leave(id)), ...asking.map((id) => this.#join(id))]);
  }

  async #read(threadId: string): Promise<void> {
    const { thread } = await this.#call('thread/read', { threadId }).catch((error: unknown): Json => {
      // It was unloaded after it was listed.
      if (error instanceof CallRejected) return {};
      throw error;
    });
    const { parentThreadId, status } = asObject(thread);
    if (thread)
      this.#threads.set(threadId, { id: threadId, parent: asText(parentThreadId), activity: activityOf(status) });
    else this.#threads.delete(threadId);
  }

  async #join(threadId: string): Promise<void> {
    const own = (): OpenRequest[] => [...this.#requests.values()].filter((request) => request.threadId === threadId);
    if (!this.#joined.has(threadId)) {
      this.#joined.add(threadId);
      await this.#call('thread/resume', { threadId, excludeTurns: true });
      await pollFor(() => own().length > 0 || this.#threads.get(threadId)?.activity !== 'asking', REPLAYS_MS);
      // The replayed requests are sent together, so all have come by the time that another call is answered.
      await this.#read(threadId);
    }
    if (!own().some(({ method, params }) => method === PATCH && !this.#patches.has(params.itemId))) return;
    // A patch that began before we joined is given only here, with the whole of its turn.
    const initialTurnsPage = { limit: 1, itemsView: 'full' };
    const resumed = await this.#call('thread/resume', { threadId, excludeTurns: true, initialTurnsPage });
    for (const turn of asObjects(asObject(resumed.initialTurnsPage).data))
      for (const item of asObjects(turn.items)) this.#keepPatch(item);
  }

  async #leave(threadId: string): Promise<void> {
    this.#joined.delete(threadId);
    await this.#call('thread/unsubscribe', { threadId });
    for (const request of this.#requests.values()) if (request.threadId === threadId) this.#requests.delete(request.id);
  }

  #takeIn(message: DaemonMessage): void {
    const { method, id, params } = message;
    const threadId = asText(params.threadId) ?? '';
    const thread = this.#threads.get(threadId);
    if (id !== undefined) this.#requests.set(id, { ...message, id, threadId });
    else if (method === 'serverRequest/resolved') this.#requests.delete(params.requestId);
    else if (method === 'item/started') this.#keepPatch(asObject(params.item));
    else if (method === 'item/completed') this.#patches.delete(asObject(params.item).id);
    else if (method === 'thread/status/changed' && thread) thread.activity = activityOf(params.status);
  }

  #keepPatch(item: Json): void {
    if (item.type === 'fileChange' && item.status === 'inProgress') this.#patches.set(item.id, item);
  }

  async #call(method: string, params: object): Promise<Json> {
    return (await this.client?.call(method, params)) ?? {};
  }
}

function activityOf(status: unknown): DaemonThread['activity'] {
  const { type, activeFlags } = asObject(status);
  if (type !== 'active') return 'resting';
  return asTexts(activeFlags).some((flag) => flag.startsWith('waitingOn')) ? 'asking' : 'working';
}
