import type { PlainUsageReader } from '../../../session/transcript/events.ts';
import { asList, asObject, asTime } from '../../../store/json.ts';
import { noteOrigin } from './fork.ts';
import { read } from './index.ts';
import { readEnvelope } from './meta.ts';
import type { ClaudeState } from './state.ts';
import { ASKING_TOOLS } from './tools.ts';
import { readUsage } from './usage.ts';

/** Most records that `usage` decodes are prompts and replies. This leaves their words and calls unread. */
export function plainUsage(state: ClaudeState): PlainUsageReader {
  const uuids = new Set<unknown>();
  return (record) => {
    const isReply = record.type === 'assistant';
    if ((!isReply && record.type !== 'user') || record.isApiErrorMessage === true) return read(record, state);
    const [{ id, model, content }, at] = [asObject(record.message), asTime(record.timestamp)];
    if (at === undefined || state.isSubagent || record.isSidechain === true) return undefined;
    if (noteOrigin(record, state) !== undefined || state.copying) return undefined;
    if (isReply && (!id || !model || asList(content).some(asksUser))) return undefined;

    const events = readEnvelope(record, state, undefined);
    // As an aside it gives the same tokens, and leaves out the size of the context, which `usage` does not need.
    if (isReply) events.push(...readUsage(record, state, 'aside'));
    // Only `read` knows which parts of a record that is written again count.
    if (events.length > 0 && uuids.has(record.uuid)) return undefined;
    uuids.add(record.uuid);
    for (const event of events) event.at = at;
    return events;
  };
}

function asksUser(block: unknown): boolean {
  return ASKING_TOOLS.has(asObject(block).name);
}
