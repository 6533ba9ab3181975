import type { Decision } from '../../../session/reply.ts';
import { MISSING_PROGRAM } from '../../../machine/source/source.ts';
import { asObject, asObjects } from '../../../store/json.ts';
import { ANSWERED_IN_PANE, type Answering, type Delivery, NO_LONGER_ASKED, pollFor, Refusal } from '../../answering.ts';
import { codexCommand } from './command.ts';
import { CallRejected, type DaemonClient, type DaemonMessage, lost } from './daemon.ts';
import { COMMAND, PATCH, promptInput, replyTo } from './protocol.ts';
import { watchRequests } from './requests.ts';
import { DaemonThreads, type OpenRequest } from './threads.ts';

const RESOLVES_MS = 10_000;
/** A terminal looks at its queue about every ten seconds. */
const DEQUEUES_MS = 25_000;
/** A declined item ends within milliseconds, and an allowed one only when its command does. */
const DECLINE_SHOWS_MS = { expected: 3000, unexpected: 250 };

interface ThreadLink {
  client: DaemonClient;
  threads: DaemonThreads;
  /** The notifications so far. */
  heard: DaemonMessage[];
  threadId: string;
}

export const answering: Answering = {
  watchRequests,
  answer: (delivery, answerId, decision) => withDaemon(delivery, (link) => answer(link, delivery, answerId, decision)),
  send: (delivery, text) =>
    withDaemon(
      delivery,
      (link) => send(link, delivery, text),
      () => queue(delivery, text),
    ),
  interrupt: (delivery) => withDaemon(delivery, (link) => interrupt(link, delivery)),
  sessionVariable: 'CODEX_THREAD_ID',
};

/** Each write has a link of its own, so what it checks is fresh and the link that watches never writes. */
async function withDaemon(
  delivery: Delivery,
  act: (link: ThreadLink) => Promise<void>,
  otherwise?: () => Promise<void>,
): Promise<void> {
  const heard: DaemonMessage[] = [];
  const threads = new DaemonThreads((message) => message && heard.push(message));
  const client = await threads.connect(delivery);
  const threadId = delivery.session().id;
  try {
    await threads.readStatuses([threadId]);
    if (client && threads.family(threadId)[0]?.id === threadId) await act({ client, threads, heard, threadId });
    else if (otherwise) await otherwise();
    else throw new Refusal("it does not run in Codex's shared daemon, so use its pane");
  } catch (error) {
    throw error instanceof CallRejected ? new Refusal(error.message) : error;
  } finally {
    client?.close();
  }
}

async function answer(link: ThreadLink, delivery: Delivery, answerId: string, decision: Decision): Promise<void> {
  const { client, threads, threadId } = link;
  await threads.joinAsking([threadId]);
  const request = threads.requests(threadId).find((open) => threads.describe(open)?.answerId === answerId);
  if (!request) throw new Refusal(NO_LONGER_ASKED);

  delivery.markSent();
  // A reply has no room for a reason. Added to the turn first, it reaches the model together with the refusal.
  if (decision.type === 'deny' && decision.reason) {
    const input = promptInput(decision.reason);
    await client.call('turn/steer', { threadId: request.threadId, expectedTurnId: request.params.turnId, input });
  }
  client.reply(request.id, replyTo(request, decision));
  await pollFor(() => !threads.isOpen(request) || !client.isOpen, RESOLVES_MS);
  if (threads.isOpen(request)) throw client.isOpen ? new Error('its request is still open') : lost();
  await checkOursWon(link, request, decision);
}

/** The daemon says that a request is resolved, and not by whom. How a command or a patch then ends does say. */
async function checkOursWon({ heard, client }: ThreadLink, request: OpenRequest, decision: Decision): Promise<void> {
  const isDenial = decision.type === 'deny';
  const { method, params } = request;
  // A request with its own `approvalId` is about one step of an item, which goes on either way.
  if ((method !== COMMAND && method !== PATCH) || params.approvalId || params.networkApprovalContext) return;
  const fate = (): 'declined' | 'ran' | undefined => {
    for (const message of heard) {
      const [item, turn] = [asObject(message.params.item), asObject(message.params.turn)];
      if (message.method === 'item/completed' && item.id === params.itemId)
        return item.status === 'declined' ? 'declined' : 'ran';
      if (message.method === 'turn/completed' && turn.id === params.turnId && turn.status === 'interrupted')
        return 'declined';
    }
    return undefined;
  };
  const seen = await pollFor(fate, DECLINE_SHOWS_MS[isDenial ? 'expected' : 'unexpected']);
  if (seen === 'ran' && isDenial && decision.reason)
    throw new Error(`${ANSWERED_IN_PANE}, but it was given your reason`);
  if (seen === (isDenial ? 'ran' : 'declined')) throw new Refusal(ANSWERED_IN_PANE);
  if (isDenial && !seen) throw client.isOpen ? new Error('it may have been allowed in its pane first') : lost();
}

/** The daemon takes `!` and `/` as text, and leaves the terminal's draft alone. In mid-turn the prompt joins that turn. */
async function send({ client, threads, threadId }: ThreadLink, delivery: Delivery, text: string): Promise<void> {
  if (threads.family(threadId).some(({ activity }) => activity === 'asking'))
    throw new Refusal('a dialog is open in its pane');
  delivery.markSent();
  await client.call('turn/start', { threadId, input: promptInput(text) });
}

/** For a terminal that runs its own turns. `codex queue` succeeds whether or not anyone will read it, so we watch. */
async function queue(delivery: Delivery, text: string): Promise<void> {
  const { id, verdict, session, presence } = delivery.session();
  if (verdict.state === 'active')
    throw new Refusal('it is working, and outside the daemon Codex takes a prompt only when idle');
  delivery.markSent();
  const command = codexCommand(delivery.home, ['queue', '--thread', id, `--message=${text}`], presence.pid);
  const [result] = await delivery.source.run([command]);
  if (result?.status === MISSING_PROGRAM) throw new Refusal('the codex command cannot be found');
  const hasBegun = (): boolean => delivery.session().session.turn?.number !== session.turn?.number;
  if (!(await pollFor(hasBegun, DEQUEUES_MS))) throw new Error('no turn has started, and it may wait in the queue');
}

async function interrupt({ client, threads, threadId }: ThreadLink, delivery: Delivery): Promise<void> {
  if (threads.family(threadId)[0]?.activity === 'resting') throw new Refusal('no turn is under way');
  const [turn] = asObjects((await client.call('thread/turns/list', { threadId, limit: 1 })).data);
  delivery.markSent();
  // The daemon rejects the id of a turn that has ended, so a later turn is never stopped in its place.
  await client.call('turn/interrupt', { threadId, turnId: turn?.id });
}
