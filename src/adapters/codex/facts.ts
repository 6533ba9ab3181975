// What the files beside the transcripts know.
import { clip } from '../../text/clean.ts';
import { asText } from '../../store/json.ts';
import type { Reducer } from '../../store/side-files.ts';
import type { FollowedSession, SessionObservation, SideContext } from '../observation.ts';
import type { Rollout } from './records/state.ts';

const NAME_LENGTH = 200;
const PROMPT_LENGTH = 8000;

const threadNames: Reducer<Map<string, string>> = {
  start: () => new Map(),
  step(names, record) {
    const [id, name] = [asText(record.id), asText(record.thread_name)];
    if (id && name !== undefined) names.set(id, clip(name, NAME_LENGTH));
  },
  lastBytes: 4 * 2 ** 20,
};

const lastTyped: Reducer<Map<string, string>> = {
  start: () => new Map(),
  step(prompts, record) {
    const [id, text] = [asText(record.session_id), asText(record.text)];
    // The history also holds shell commands and slash commands, which are not prompts.
    if (id && text?.trim() && !/^(!|\/[a-z-]+(\s|$))/.test(text)) prompts.set(id, clip(text, PROMPT_LENGTH));
  },
  lastBytes: 8 * 2 ** 20,
};

export function readThreadNames({ files, home }: SideContext): Promise<ReadonlyMap<string, string> | undefined> {
  return files.fold(`${home}/session_index.jsonl`, threadNames);
}

export async function sideFacts(
  { session, state }: FollowedSession<Rollout>,
  context: SideContext,
): Promise<SessionObservation | undefined> {
  const title = (await readThreadNames(context))?.get(state.id) || undefined;
  const lacksPrompt = session.lastPrompt === undefined && !session.meta.parent;
  const prompts = lacksPrompt ? await context.files.fold(`${context.home}/history.jsonl`, lastTyped) : undefined;
  const lastPrompt = prompts?.get(state.id);
  return (title ?? lastPrompt) ? { facts: { title, lastPrompt } } : undefined;
}
