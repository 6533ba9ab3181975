// What the files beside a transcript add to it.
import type { FileInfo } from '../../machine/source/source.ts';
import type { Todo } from '../../session/events.ts';
import { asObject, asText } from '../../store/json.ts';
import type { FollowedSession, SessionObservation, SideContext, SideFacts } from '../observation.ts';
import { todosFrom } from '../shared/actions.ts';
import { savedLimits } from './quota.ts';
import type { ClaudeState } from './records/state.ts';
import { configuredWindow } from './window.ts';

const TASK_FILE = /\/(\d+)\.json$/;
/** Before 2.1, each launch briefed a few subagents with this word, to fill the API's cache. */
const WARM_UP = 'Warmup';

export async function sideFacts(
  followed: FollowedSession<ClaudeState>,
  context: SideContext,
): Promise<SessionObservation | undefined> {
  const { id, file, state, session } = followed;
  if (state.isSubagent)
    return state.meta.title === WARM_UP ? { hidden: true } : { facts: await subagentFacts(context, file.path) };
  // Some files hold only a title, a summary or a snapshot.
  if (session.meta.cwd === undefined && session.entryCount + session.badLines === 0) return { hidden: true };
  const taskFiles = context.files.inside(`${context.home}/tasks/${id}`);
  const todos = taskFiles ? await currentTasks(context, taskFiles) : [];
  const contextWindow = await configuredWindow(followed, context);
  const limits = await savedLimits(followed, context);
  if (todos.length === 0 && contextWindow === undefined && !limits) return undefined;
  return { facts: { todos: todos.length > 0 ? todos : undefined, contextWindow, limits } };
}

async function subagentFacts({ files }: SideContext, transcript: string): Promise<SideFacts> {
  const meta = asObject(await files.json(transcript.replace(/\.jsonl$/, '.meta.json')));
  return { title: asText(meta.description), parent: asText(meta.parentAgentId) };
}

/** Subagents change the list too, and their parent's transcript does not show it. */
async function currentTasks({ files }: SideContext, taskFiles: readonly FileInfo[]): Promise<Todo[]> {
  const numberOf = (path: string): number => Number(TASK_FILE.exec(path)?.[1]);
  const paths = taskFiles.map(({ path }) => path).filter((path) => TASK_FILE.test(path));
  const tasks = await Promise.all(paths.sort((a, b) => numberOf(a) - numberOf(b)).map((path) => files.json(path)));
  return todosFrom(tasks, 'subject');
}
