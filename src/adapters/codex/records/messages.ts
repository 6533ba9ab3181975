import type { SessionEvent } from '../../../session/events.ts';
import { asList, asObjects, asText, type Json } from '../../../store/json.ts';
import { textOf, textsOf } from '../../shared/content.ts';
import { typedWords } from '../../shared/typed.ts';
import { readSettings } from './meta.ts';
import type { Rollout } from './state.ts';
import { unlessEncrypted } from './tools.ts';
import { fingerprint } from './tracking.ts';

/** Whatever Codex adds to a user's message is a whole part, inside one tag or under this heading. */
const INJECTED =
  /^\s*(# AGENTS\.md instructions|<\/?image\b[^>]*>\s*$|<([a-z]{1,30}[_ ][\w ]{1,40}|skill)\b[^>]{0,500}>[^]*<\/\2>\s*$)/;

export function readPrompt(event: Json, rollout: Rollout): SessionEvent[] {
  const text = asText(event.message) ?? textOf(event.content);
  rollout.promptsInEvents = true;
  if (isDuplicate('prompt', text, rollout)) return [];
  const hasAttachment = [event.content, event.images, event.local_images].some((list) => asList(list).length > 0);
  return prompt(text || (hasAttachment ? '[image]' : ''), rollout);
}

/** A message is written both as a response item and as an event. Until the first event, the response item is read. */
function isDuplicate(of: 'prompt' | 'reply', text: string, rollout: Rollout): boolean {
  const { lastText } = rollout;
  if (lastText?.of !== of) return false;
  rollout.lastText = undefined;
  return lastText.text === fingerprint(text);
}

function prompt(text: string, rollout: Rollout): SessionEvent[] {
  if (text.trim() === '' || rollout.isReviewer) return [];
  rollout.turn.ended = false;
  const words = typedWords(text);
  return words === '' ? [] : [{ kind: 'prompt', text: words }];
}

export function readReply(event: Json, rollout: Rollout): SessionEvent[] {
  const text = asText(event.message) ?? textOf(event.content);
  rollout.repliesInEvents = true;
  return isDuplicate('reply', text, rollout) ? [] : reply(text, event.phase, rollout);
}

function reply(text: string, phase: unknown, rollout: Rollout): SessionEvent[] {
  rollout.usage.answered = true;
  if (text.trim() === '') return [];
  rollout.turn.replied = true;
  const said: SessionEvent = { kind: 'reply', text };
  // Old rollouts record no end of turn, so a final reply ends it. A call that follows opens it again.
  const endsTurn = !rollout.recordsTurnEnds && (rollout.opened || !rollout.paginated) && phase !== 'commentary';
  return endsTurn ? [said, { kind: 'turn', phase: 'completed' }] : [said];
}

/** A plan ends its turn, so it is a reply. Only the terminal knows whether it is still asking about it. */
export function readProposal(item: Json, rollout: Rollout): SessionEvent[] {
  rollout.turn.proposed = true;
  rollout.repliesInEvents = true;
  return reply(asText(item.text) ?? '', undefined, rollout);
}

/** Reads a response item, which also holds injected context. It is used only until the file proves to have events. */
export function readMessage(message: Json, rollout: Rollout): SessionEvent[] {
  if (message.role === 'assistant' && !rollout.repliesInEvents) {
    const text = textOf(message.content);
    rollout.lastText = { of: 'reply', text: fingerprint(text) };
    return reply(text, message.phase, rollout);
  }
  if (message.role !== 'user' || rollout.promptsInEvents) return [];
  const parts = textsOf(message.content);
  const environment = parts.filter((part) => part.trimStart().startsWith('<environment_context>'));
  const text = parts.filter((part) => !INJECTED.test(part)).join('\n');
  rollout.lastText = { of: 'prompt', text: fingerprint(text) };
  return [...environment.flatMap((part) => readEnvironment(part, rollout)), ...prompt(text, rollout)];
}

/** The only place where a file of 2025 names its folder. */
function readEnvironment(text: string, rollout: Rollout): SessionEvent[] {
  const tag = (name: string): string | undefined => new RegExp(`<${name}>([^<]+)</${name}>`).exec(text)?.[1];
  const cwd = tag('cwd') ?? /^Current working directory: (.+)$/m.exec(text)?.[1];
  return readSettings(
    { cwd, approval_policy: tag('approval_policy'), sandbox_policy: { type: tag('sandbox_mode') } },
    rollout,
  );
}

/** Of the messages between agents, a new task is a subagent's prompt. */
export function readAgentMessage(message: Json, rollout: Rollout): SessionEvent[] {
  const [, clear] = /^Message Type: NEW_TASK\n[^]*?\nPayload:\n([^]*)/.exec(textOf(message.content)) ?? [];
  if (clear === undefined) return [];
  const enclosed = asObjects(message.content).flatMap((part) => unlessEncrypted(asText(part.encrypted_content)) ?? []);
  return prompt(clear + enclosed.join('\n'), rollout);
}
