// What the files beside the transcripts know.
import { clip } from '../../../text/clean.ts';
import { asText } from '../../../store/json.ts';
import type { SideFacts, Reducer } from '../../observation.ts';
import type { CodexScene } from './threads.ts';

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

export async function readThreadNames({ files, home }: CodexScene): Promise<ReadonlyMap<string, string> | undefined> {
  return files.fold(`${home}/session_index.jsonl`, threadNames);
}

export async function readFacts(
  scene: CodexScene,
  names: ReadonlyMap<string, string> | undefined,
): Promise<Map<string, SideFacts>> {
  const lacksPrompt = scene.sessions.some(({ session }) => session.lastPrompt === undefined && !session.meta.parent);
  const prompts = lacksPrompt ? await scene.files.fold(`${scene.home}/history.jsonl`, lastTyped) : undefined;
  const facts = new Map<string, SideFacts>();
  for (const { session, state, ...followed } of scene.sessions) {
    const title = names?.get(state.id) || undefined;
    const lastPrompt = session.lastPrompt === undefined ? prompts?.get(state.id) : undefined;
    const contextTokens = state.usage.compactedTo;
    if (title ?? lastPrompt ?? contextTokens) facts.set(followed.id, { title, lastPrompt, contextTokens });
  }
  return facts;
}
