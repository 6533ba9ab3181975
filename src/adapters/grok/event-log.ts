// `events.jsonl` holds no text, but it is written at once, while the transcript holds its newest record back.
import { posix } from 'node:path';
import { asNumber, asObject, asText, asTime, type Json } from '../../store/json.ts';
import type { Reducer } from '../../store/side-files.ts';
import type { FollowedSession, SideContext } from '../observation.ts';
import { keepLatest } from '../shared/latest.ts';

interface EventLog {
  /** When the turn last moved. */
  at: number;
  isInTurn: boolean;
  /** Nothing has come from the model since the turn began. */
  isUnanswered: boolean;
  allowsEverything?: boolean;
  /** The calls of the latest reply that are not over. Each is asked about in turn, and then they all run. */
  calls: LoggedCall[];
  /** The ids of those that are over. */
  completed: string[];
  /** How long each of the latest calls ran, which the transcript does not say. */
  runs: { id: string; ms: number }[];
}

interface LoggedCall {
  tool: string;
  /** The transcript dates the call between this and the next call's. */
  startedAt: number;
  isAsking: boolean;
  /** When it was last asked for or granted. */
  changedAt: number;
}

const MAX_CALLS = 256;

const EVENT_LOG: Reducer<EventLog> = {
  start: () => ({ at: 0, isInTurn: false, isUnanswered: false, calls: [], completed: [], runs: [] }),
  step(log, record) {
    const at = asTime(record.ts);
    if (at !== undefined && advance(log, record, at)) log.at = at;
  },
  lastBytes: 64 * 1024,
};

export async function readEventLog(followed: FollowedSession | undefined, { files }: SideContext): Promise<EventLog> {
  const log = followed && (await files.fold(`${posix.dirname(followed.file.path)}/events.jsonl`, EVENT_LOG));
  return log ?? EVENT_LOG.start();
}

/** Returns whether the record is a step of a turn. */
function advance(log: EventLog, record: Json, at: number): boolean {
  const tool = asText(record.tool_name) ?? '';
  switch (record.type) {
    case 'turn_started':
      Object.assign(log, { isInTurn: true, isUnanswered: true, calls: [], completed: [] });
      log.allowsEverything = record.yolo_mode === true;
      return true;
    case 'loop_started':
      Object.assign(log, { isInTurn: true, calls: [], completed: [] });
      return true;
    case 'first_token':
      Object.assign(log, { isInTurn: true, isUnanswered: false });
      return true;
    case 'tool_started':
      Object.assign(log, { isInTurn: true, isUnanswered: false });
      keepLatest(log.calls, { tool, startedAt: at, isAsking: false, changedAt: at }, MAX_CALLS);
      return true;
    case 'permission_requested':
    case 'permission_resolved': {
      const call = log.calls.at(-1);
      if (call) Object.assign(call, { isAsking: record.type === 'permission_requested', changedAt: at });
      if (record.type === 'permission_resolved' && record.decision !== 'allow') log.calls.pop();
      return true;
    }
    case 'tool_completed': {
      const index = log.calls.findIndex((call) => call.tool === tool && !call.isAsking);
      if (index >= 0) log.calls.splice(index, 1);
      keepLatest(log.completed, asText(record.tool_call_id) ?? '', MAX_CALLS);
      keepLatest(log.runs, { id: asText(record.tool_call_id) ?? '', ms: asNumber(record.duration_ms) ?? 0 }, MAX_CALLS);
      return log.isInTurn;
    }
    case 'turn_ended':
      Object.assign(log, { isInTurn: false, isUnanswered: false, calls: [], completed: [] });
      return true;
    case 'yolo_toggled':
      log.allowsEverything = record.enabled === true;
      return false;
    default:
      return false;
  }
}

/** When each session's prompt was last taken back, which only the log that all sessions share records. */
export const TAKE_BACKS: Reducer<Map<string, number>> = {
  start: () => new Map(),
  step(times, record) {
    if (record.msg === 'shell.cancel.rewind_decision' && asObject(record.ctx).rewind_disposition === 'rewound')
      times.set(asText(record.sid) ?? '', asTime(record.ts) ?? 0);
  },
  lastBytes: 1024 * 1024,
};
