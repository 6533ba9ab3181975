import type { SessionEvent } from '../../../session/events.ts';
import { clip, oneLine } from '../../../text/clean.ts';
import { asObject, asObjects, asText, type Json } from '../../../store/json.ts';
import { textOf, textsOf } from '../../shared/content.ts';
import { changedMeta } from './meta.ts';
import type { ClaudeState } from './state.ts';
import { readTaskResult } from './todos.ts';
import { endTurn, ensureTurn } from '../../shared/turn.ts';
import { typedText } from './typed.ts';

const INTERRUPTION = '[Request interrupted by user';
const REFUSAL = /^(The user doesn't want to (proceed|take)|User rejected|\[Request interrupted by user)/;
const EXIT_CODE = /^Exit code (\d+)\n?/;
const ERROR_TAG = /^<tool_use_error>|<\/tool_use_error>$/g;
const MAX_TITLE_CHARS = 120;

export function readUser(record: Json, state: ClaudeState): SessionEvent[] {
  const { content } = asObject(record.message);
  const results = asObjects(content).filter((block) => block.type === 'tool_result');
  if (results.length > 0)
    return results.flatMap((block) => [
      resultOf(block, record),
      ...readTaskResult(block, asObject(record.toolUseResult), state),
    ]);

  const texts = textsOf(content);
  if (state.inTurn === undefined && texts[0]?.startsWith('<command-name>/clear<')) state.followsClear = true;
  if (texts[0]?.startsWith(INTERRUPTION)) return [endTurn(state, 'interrupted')];
  if (record.isMeta === true || record.isCompactSummary === true) return [];
  if (state.isSubagent) return [...taskAsTitle(texts, state), ...ensureTurn(state)];

  const mode = changedMeta(state, { approvalMode: asText(record.permissionMode) });
  if (!isFromPerson(record) || texts[0]?.startsWith('<task-notification>')) return [...mode, ...ensureTurn(state)];
  const text = typedText(texts) ?? (asObjects(content).some(({ type }) => type === 'image') ? '[Image]' : undefined);
  if (text === undefined) return mode;
  // A turn that was taken back or killed has no recorded end, so a prompt always starts another.
  state.inTurn = false;
  return [...mode, ...ensureTurn(state), { kind: 'prompt', text }];
}

/** A prompt typed in mid-turn has no record of its own. */
export function readQueued(attachment: Json, state: ClaudeState): SessionEvent[] {
  const isPrompt = (attachment.commandMode ?? 'prompt') === 'prompt' && attachment.isMeta !== true;
  const text =
    isPrompt && isFromPerson(attachment) && !state.isSubagent ? typedText(textsOf(attachment.prompt)) : undefined;
  return text === undefined ? [] : [{ kind: 'prompt', text }];
}

/** Older versions record no origin. Their records pass here, and `typedText` judges them by their text. */
function isFromPerson(record: Json): boolean {
  return (asObject(record.origin).kind ?? 'human') === 'human' && record.promptSource !== 'system';
}

/** A subagent's first message is written by its parent, not by a person, so it becomes the title and not a prompt. */
function taskAsTitle(texts: readonly string[], state: ClaudeState): SessionEvent[] {
  const task = state.meta.title === undefined ? typedText(texts) : undefined;
  return changedMeta(state, { title: task && clip(oneLine(task), MAX_TITLE_CHARS) });
}

function resultOf(block: Json, record: Json): SessionEvent {
  const id = asText(block.tool_use_id) ?? '';
  const output = textOf(block.content);
  if (block.is_error !== true) return { kind: 'result', id, outcome: 'ok', output };
  if (record.toolDenialByPerson === true || REFUSAL.test(output))
    return { kind: 'result', id, outcome: 'declined', output };
  const code = EXIT_CODE.exec(output)?.[1];
  const exitCode = code === undefined ? undefined : Number(code);
  return {
    kind: 'result',
    id,
    outcome: 'failed',
    exitCode,
    output: output.replace(EXIT_CODE, '').replace(ERROR_TAG, ''),
  };
}
