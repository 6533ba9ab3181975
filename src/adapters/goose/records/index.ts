// Goose stores a call only together with its result, and nothing of a turn that failed or was interrupted.
import type { SessionEvent, Tokens } from '../../../session/events.ts';
import { contextWindowOf } from '../../../session/pricing/prices.ts';
import { asNumber, asObject, asObjects, asText, type Json } from '../../../store/json.ts';
import { grow } from '../../shared/growth.ts';
import { endTurn, ensureTurn, type TurnState } from '../../shared/turn.ts';
import { typedWords } from '../../shared/typed.ts';
import { readRequest, readResponse, type ToolState } from './tools.ts';

export interface GooseState extends TurnState, ToolState {
  createdAt?: number;
  /** Who started it: `user`, `sub_agent`, `scheduled` and so on. */
  type?: string;
  /** The totals reported so far, by a version with no ledger. */
  counted: Tokens;
}

const COMPACTED = /^(Your context was compacted|The previous message contains a summary)/;
/** Goose stores its own commands, and what it answers to them, as messages. */
const OWN_COMMAND = /^\/(compact|summarize|clear|prompts?|doctor|skills|status)\b/;
const IGNORED_CONTENT =
  /^(thinking|redactedThinking|reasoning|image|systemNotification|toolConfirmationRequest|frontendToolRequest|conversationCompacted)$/;

export function read(record: Json, state: GooseState): SessionEvent[] {
  switch (record.kind) {
    case 'session':
      return readSession(record, state);
    case 'message':
      return readMessage(record, state);
    case 'usage':
      return [{ ...usageOf(record), at: (asNumber(record.created_timestamp) ?? NaN) * 1000 || undefined }];
    case 'totals': {
      const tokens = grow(state.counted, {
        input: asNumber(record.input_tokens),
        output: asNumber(record.output_tokens),
      });
      const context = asNumber(record.total_tokens);
      return [
        ...(tokens ? [{ kind: 'usage', tokens } as const] : []),
        ...(context ? [{ kind: 'context', tokens: context } as const] : []),
      ];
    }
    default:
      return [];
  }
}

function readSession(session: Json, state: GooseState): SessionEvent[] {
  const [model, name] = [asText(session.model_name), asText(session.name) || asText(session.description)];
  state.createdAt = asNumber(session.at);
  state.type = asText(session.session_type);
  return [
    {
      kind: 'meta',
      cwd: asText(session.working_dir),
      title: name && name !== 'CLI Session' ? name : undefined,
      parent: asText(session.parent_session_id),
      approvalMode: asText(session.goose_mode),
      headless: state.type === 'scheduled' || undefined,
      model,
      contextWindow: asNumber(session.context_limit) ?? contextWindowOf(model),
      at: state.createdAt,
    },
  ];
}

function readMessage(message: Json, state: GooseState): SessionEvent[] {
  const [content, { userVisible, agentVisible }] = [asObjects(message.data), asObject(message.metadata)];
  const texts = content.flatMap(({ type, text }) => (type === 'text' ? (asText(text) ?? []) : []));
  const events = userVisible === false ? [] : readWords(texts, message.role, agentVisible !== false, state);
  if (userVisible === false && COMPACTED.test(texts[0] ?? '')) events.push({ kind: 'compaction' });
  const at = (asNumber(message.created_timestamp) ?? NaN) * 1000 || undefined;
  for (const item of content) {
    if (item.type === 'toolRequest') events.push(...ensureTurn(state), ...readRequest(item, state));
    else if (item.type === 'toolResponse') events.push(...readResponse(item, state));
    else if (item.type === 'actionRequired') events.push(...readConfirmation(asObject(item.data ?? item)));
    else if (item.type !== 'text' && !IGNORED_CONTENT.test(asText(item.type) ?? ''))
      events.push({ kind: 'unknown', type: asText(item.type) ?? '' });
  }
  const isLastWord =
    message.role === 'assistant' &&
    userVisible !== false &&
    texts.length > 0 &&
    !content.some(({ type }) => type === 'toolRequest');
  if (isLastWord && state.inTurn) events.push(endTurn(state, 'completed'));
  // A fork's copies keep their times.
  const inherited = (at ?? Infinity) < (state.createdAt ?? 0) - 1000 || undefined;
  return events.map((event) => ({ ...event, at, inherited }));
}

function readWords(texts: readonly string[], role: unknown, isForModel: boolean, state: GooseState): SessionEvent[] {
  const text = texts.join('\n');
  if (text.trim() === '') return [];
  if (role === 'assistant') return state.inTurn === false && !isForModel ? [] : [{ kind: 'reply', text }];
  if (!isForModel && OWN_COMMAND.test(text)) return state.inTurn ? [endTurn(state, 'interrupted')] : [];
  // A turn that failed or was interrupted has no recorded end, so a prompt always starts another.
  state.inTurn = false;
  const words = state.type === 'sub_agent' ? '' : texts.map(typedWords).filter(Boolean).join('\n');
  return [...ensureTurn(state), ...(words ? [{ kind: 'prompt', text: words } as const] : [])];
}

/** With `GOOSE_STATE_MACHINE=1`, a call is stored at once, and its request and the answer after it. */
function readConfirmation({ actionType, id }: Json): SessionEvent[] {
  if (typeof id !== 'string' || !asText(actionType)?.startsWith('toolConfirmation')) return [];
  return [{ kind: 'approval', id, phase: actionType === 'toolConfirmation' ? 'asked' : 'resolved' }];
}

function usageOf(row: Json): SessionEvent {
  const tokens = {
    input: asNumber(row.input_tokens),
    cached: asNumber(row.cache_read_tokens),
    cacheWrite: asNumber(row.cache_write_tokens),
    output: asNumber(row.output_tokens),
  };
  return {
    kind: 'usage',
    tokens,
    model: asText(row.model),
    billing: { usd: asNumber(row.cost), promptTokens: tokens.input },
  };
}
