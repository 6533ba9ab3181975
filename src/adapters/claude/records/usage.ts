import type { SessionEvent, Tokens } from '../../../session/events.ts';
import { asNumber, asObject, asText, type Json } from '../../../store/json.ts';
import { grow, sumOf } from '../../shared/growth.ts';
import { changedMeta } from './meta.ts';
import { keepLatest } from '../../shared/latest.ts';
import type { ClaudeState } from './state.ts';

/** The model of the messages that Claude Code writes itself. */
export const SYNTHETIC_MODEL = '<synthetic>';

const MAX_COUNTED_MESSAGES = 8;
const USUAL_WINDOW_TOKENS = 200_000;
const WIDE_WINDOW_TOKENS = 1_000_000;
const USUAL_WINDOW_MODELS = /claude-(3-|haiku-4|(opus|sonnet)-4(-[0-6])?(?!\d|-[7-9]))/;

/**
 * Each block of a message is a record that repeats its usage, and older versions let the output grow from one to the
 * next: only the growth is reported. An `aside` is a request outside the session's own context.
 */
export function readUsage(message: Json, state: ClaudeState, role: 'own' | 'aside'): SessionEvent[] {
  const model = asText(message.model);
  if (model === SYNTHETIC_MODEL) return [];
  const tokens = tokensOf(asObject(message.usage));
  if (tokens.input === undefined && tokens.output === undefined)
    return role === 'own' ? changedMeta(state, { model }) : [];
  const id = asText(message.id);
  const earlier = state.counted.findLast((counted) => counted.id === id);
  if (earlier) {
    const growth = grow(earlier.tokens, tokens);
    return growth ? [{ kind: 'usage', tokens: growth, model }] : [];
  }

  if (id !== undefined) keepLatest(state.counted, { id, tokens: { ...tokens } }, MAX_COUNTED_MESSAGES);
  if (role === 'aside') return [{ kind: 'usage', tokens, model }];
  const contextTokens = tokens.input ?? 0;
  if (contextTokens > USUAL_WINDOW_TOKENS) state.wideWindowModel = model;
  return [
    ...changedMeta(state, { model, contextWindow: contextWindow(model, state) }),
    { kind: 'usage', tokens, model, request: { contextTokens } },
  ];
}

function tokensOf(usage: Json): Tokens {
  const cached = asNumber(usage.cache_read_input_tokens);
  const cacheWrite = asNumber(usage.cache_creation_input_tokens);
  return {
    input: sumOf(asNumber(usage.input_tokens), cached, cacheWrite),
    cached,
    cacheWrite,
    output: asNumber(usage.output_tokens),
    reasoning: asNumber(asObject(usage.output_tokens_details).thinking_tokens),
  };
}

/** No record gives the window. The models up to 4.6 have the wide one only by choice; the later ones always. */
function contextWindow(model: string | undefined, state: ClaudeState): number | undefined {
  if (!model?.includes('claude-')) return undefined;
  return USUAL_WINDOW_MODELS.test(model) && state.wideWindowModel !== model ? USUAL_WINDOW_TOKENS : WIDE_WINDOW_TOKENS;
}
