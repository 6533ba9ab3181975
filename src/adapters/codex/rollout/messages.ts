import type { SessionEvent } from '../../../session/events.ts';
import { asList, asObjects, asText, type Json } from '../../../transcript/json.ts';
import { readSettings } from './meta.ts';
import type { Rollout } from './state.ts';
import { fingerprint, legible, textOf, textParts } from './text.ts';

/** Whatever Codex adds to a user's message is a whole part, inside one tag or under this heading. */
const INJECTED =
  /^\s*(# AGENTS\.md instructions|<\/?image\b[^>]*>\s*$|<([a-z]{1,30}[_ ][\w ]{1,40}|skill)\b[^>]{0,500}>[^]*<\/\2>\s*$)/;
/** The first versions to write events wrote them for these too. */
const INJECTED_EVENT = /^\s*<(environment_context|user_instructions)>/;
/** An editor puts its open files and selection first. */
const EDITOR_CONTEXT = /^\s*# (Context from my IDE setup|Files mentioned by the user)[^]*?## My request for Codex:\s*/;

export function readPrompt(event: Json, rollout: Rollout): SessionEvent[] {
  const text = asText(event.message) ?? textOf(event.content);
  const { echo } = rollout;
  rollout.echo = undefined;
  if (rollout.isReviewer || INJECTED_EVENT.test(text)) return [];
  if (echo?.of === 'prompt' && echo.text === fingerprint(text)) return [];
  const hasAttachment = [event.content, event.images, event.local_images].some((list) => asList(list).length > 0);
  return prompt(text || (hasAttachment ? '[image]' : ''), rollout);
}

function prompt(text: string, rollout: Rollout): SessionEvent[] {
  if (text.trim() === '') return [];
  rollout.turn.ended = false;
  return [{ kind: 'prompt', text: text.replace(EDITOR_CONTEXT, '') }];
}

export function readReply(event: Json, rollout: Rollout): SessionEvent[] {
  const text = asText(event.message) ?? textOf(event.content);
  rollout.usage.answered = true;
  if (text.trim() === '') return [];
  rollout.turn.replied = true;
  const reply: SessionEvent = { kind: 'reply', text };
  // Where no record ends a turn, the last word does. A call that follows opens it again.
  const endsTurn = !rollout.marksTurns && !rollout.paginated && event.phase !== 'commentary';
  return endsTurn ? [reply, { kind: 'turn', phase: 'completed' }] : [reply];
}

/** A plan ends its turn, so it is a reply. Only the terminal knows whether it is still asking about it. */
export function readProposal(item: Json, rollout: Rollout): SessionEvent[] {
  rollout.turn.proposed = true;
  return readReply({ message: item.text }, rollout);
}

/** A message as the model saw it, with injected context and summaries. It is read only where there are no events. */
export function readMessage(message: Json, rollout: Rollout): SessionEvent[] {
  if (rollout.hasEvents) return [];
  if (message.role === 'assistant') return readReply(message, rollout);
  if (message.role !== 'user') return [];
  const parts = textParts(message.content);
  const environment = parts.filter((part) => part.trimStart().startsWith('<environment_context>'));
  const text = parts.filter((part) => !INJECTED.test(part)).join('\n');
  rollout.echo = { of: 'prompt', text: fingerprint(text) };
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
export function readAgentMail(mail: Json, rollout: Rollout): SessionEvent[] {
  const [, clear] = /^Message Type: NEW_TASK\n[^]*?\nPayload:\n([^]*)/.exec(textOf(mail.content)) ?? [];
  if (clear === undefined) return [];
  const sealed = asObjects(mail.content).flatMap((part) => legible(asText(part.encrypted_content)) ?? []);
  return prompt(clear + sealed.join('\n'), rollout);
}
