// Stays joined to the daemon while rows wait, so that a request which replaces another shows at once.
import type { SessionState } from '../../../session/state.ts';
import type { HomeAccess, Listing, RequestWatch } from '../../answering.ts';
import type { DaemonMessage } from './daemon.ts';
import { DaemonThreads } from './threads.ts';

export function watchRequests(access: HomeAccess, onChange: () => void): RequestWatch {
  const threads = new DaemonThreads((message) => bearsOnRequests(message) && onChange());
  let isClosed = false;
  return {
    async follow(waiting) {
      const client = threads.client ?? (await threads.connect(access));
      if (isClosed) client?.close();
      else if (client) await threads.joinAsking(waiting.map(({ id }) => id));
    },
    listing: (state) => (threads.client?.isOpen ? listingOf(state, threads) : undefined),
    close() {
      isClosed = true;
      threads.client?.close();
    },
  };
}

function bearsOnRequests(message: DaemonMessage | undefined): boolean {
  if (!message || message.id !== undefined) return true;
  return message.method === 'serverRequest/resolved' || message.method === 'thread/status/changed';
}

function listingOf(state: SessionState, threads: DaemonThreads): Listing | undefined {
  const [oldest] = threads.requests(state.id);
  if (oldest) {
    const request = threads.describe(oldest);
    return request && { request };
  }
  const family = threads.family(state.id);
  if (family.length === 0 || family.some(({ activity }) => activity === 'asking')) return undefined;
  // Once a subagent's request is answered from outside, Codex 0.177 leaves its dead dialog and title in the parent's
  // pane. But the question after a plan, and the like, are the terminal's own, and the daemon knows nothing of them.
  const { action } = state.verdict.request ?? {};
  if (action ? action.type === 'proposal' : state.subagents.length === 0) return undefined;
  return { instead: family.some(({ activity }) => activity === 'working') ? 'active' : 'idle' };
}
