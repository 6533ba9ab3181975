import type { SessionEvent } from '../../../session/events.ts';
import { asObject, asObjects, asText, asTime, isObject, type Json, parseJson } from '../../../store/json.ts';
import { isRepeat } from '../../shared/repeats.ts';
import { noteOpening } from './opening.ts';
import { readReply } from './replies.ts';
import type { GeminiState } from './state.ts';
import { sessionContextIn, textsOf, typedIn } from './text.ts';

/** What Gemini makes the model say to a compression's summary. */
const SUMMARY_ACKNOWLEDGEMENT = 'Got it. Thanks for the additional context!';
const API_ERROR = /^\[API Error: (.*?)\]?$/m;
const STOPPED =
  /^(Request cancelled\.|User cancelled the request\.|Agent execution stopped:|A potential loop was detected)/;
/** A tool's result is repeated in the reply that called it. A rewind hides messages from the model, but they happened. */
const SKIPPABLE_LINE =
  /^\{("\$rewindTo"|"id":"[^"]*","timestamp":"[^"]*","type":"user","content":\[\{"functionResponse")/;

export function skips(opening: string): boolean {
  return SKIPPABLE_LINE.test(opening);
}

export function read(record: Json, state: GeminiState): SessionEvent[] {
  if (
    record.$rewindTo !== undefined ||
    (record.type === 'user' && asObjects(record.content)[0]?.functionResponse !== undefined)
  )
    return [];
  noteOpening(state.opening, record);
  if (record.type !== undefined) return readMessage(record, state);
  if (record.sessionId !== undefined) return readHeader(record, state);
  if (isObject(record.$set)) return readChanges(record.$set, state);
  if (record.$patch === undefined) return [{ kind: 'unknown', type: Object.keys(record)[0] ?? '' }];
  state.isReplaying = false;
  return [];
}

/** The older `.json` file is one header that holds all the messages. */
function readHeader(header: Json, state: GeminiState): SessionEvent[] {
  const { cwd, parent } = state;
  state.isSubagent ||= header.kind === 'subagent';
  const title = state.isSubagent ? undefined : asText(header.summary);
  return [
    { kind: 'meta', id: asText(header.sessionId), cwd, parent, title, at: asTime(header.startTime) },
    ...asObjects(header.messages).flatMap((message) => readMessage(message, state)),
  ];
}

/** Some versions `$set` the whole history at the start and at a compression. Its messages were all read before. */
function readChanges(changes: Json, state: GeminiState): SessionEvent[] {
  const title = state.isSubagent ? undefined : asText(changes.summary);
  const history = asObjects(changes.messages).flatMap((message) => [
    ...readSessionContext(message, state),
    ...readCompression(message, state),
  ]);
  return title ? [{ kind: 'meta', title }, ...history] : history;
}

function readMessage(message: Json, state: GeminiState): SessionEvent[] {
  const at = asTime(message.timestamp);
  const id = asText(message.id);
  // One of the latest replies is written again as it grows. Any other message that comes again holds nothing new.
  if (!state.replies.some((reply) => reply.id === id) && isRepeat(state.seen, id && `${id} ${at}`, at)) return [];
  return eventsOf(message, state).map((event) => ({ ...event, at: event.at ?? at }));
}

function eventsOf(message: Json, state: GeminiState): SessionEvent[] {
  switch (message.type) {
    case 'user':
      return state.isReplaying ? [] : [...readSessionContext(message, state), ...readPrompt(message, state)];
    case 'gemini': {
      const isSynthetic =
        message.model === undefined && !message.tokens && !message.toolCalls && typeof message.content !== 'string';
      const compression = isSynthetic ? readCompression(message, state) : [];
      state.isReplaying = isSynthetic && (state.isReplaying || compression.length > 0);
      return isSynthetic ? compression : readReply(message, state);
    }
    case 'error': {
      const error = API_ERROR.exec(textsOf(message.content).join(''))?.[1];
      return error === undefined ? [] : [{ kind: 'turn', phase: 'failed', error: innermostMessage(error) }];
    }
    case 'info':
      return STOPPED.test(textsOf(message.content).join('')) ? [{ kind: 'turn', phase: 'interrupted' }] : [];
    case 'warning':
      return [];
    default:
      return [{ kind: 'unknown', type: asText(message.type) ?? '' }];
  }
}

function readPrompt(message: Json, state: GeminiState): SessionEvent[] {
  const typed = typedIn(message);
  if (!typed) return [];
  state.hidesCalls = false;
  const prompt: SessionEvent = { kind: 'prompt', text: typed.text };
  return typed.isHint ? [prompt] : [{ kind: 'turn', phase: 'started' }, prompt];
}

function readSessionContext(message: Json, state: GeminiState): SessionEvent[] {
  const { cwd, home } = sessionContextIn(message);
  state.writtenIn = home ?? state.writtenIn;
  if (cwd === undefined || state.cwd !== undefined) return [];
  state.cwd = cwd;
  return [{ kind: 'meta', cwd }];
}

function readCompression(message: Json, state: GeminiState): SessionEvent[] {
  const id = asText(message.id);
  if (
    message.type !== 'gemini' ||
    textsOf(message.content)[0] !== SUMMARY_ACKNOWLEDGEMENT ||
    id === state.compressionId
  )
    return [];
  state.compressionId = id;
  return [{ kind: 'compaction', at: asTime(message.timestamp) }];
}

/** The server's error may be JSON, whose message may be JSON again. */
function innermostMessage(error: string): string {
  const inner = asText(asObject(asObject(parseJson(error)).error).message);
  return inner ? innermostMessage(inner) : error;
}
