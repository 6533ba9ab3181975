import type { PlainUsageReader } from '../../../session/transcript/events.ts';
import { asNumber, asObject, asTime } from '../../../store/json.ts';
import { read } from './index.ts';
import type { Rollout } from './state.ts';
import { readTokenCount } from './usage.ts';

/** Most records that `usage` decodes are counts. While each is later than the last, or higher, none can be a repeat. */
export function plainUsage(rollout: Rollout): PlainUsageReader {
  let latestAt = -Infinity;
  let latestTotal = 0;
  return (record) => {
    const payload = asObject(record.payload);
    if (record.type !== 'event_msg' || payload.type !== 'token_count') return read(record, rollout);
    const at = asTime(record.timestamp);
    const total = asNumber(asObject(asObject(payload.info).total_token_usage).total_tokens) ?? 0;
    if (at === undefined || rollout.history) return undefined;
    if (at < latestAt || (at === latestAt && total <= latestTotal)) return undefined;
    latestAt = at;
    latestTotal = total;
    const events = readTokenCount(payload, rollout, at);
    for (const event of events) event.at = at;
    return events;
  };
}
