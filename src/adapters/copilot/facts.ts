import { parseYaml } from '../../store/formats.ts';
import { asText } from '../../store/json.ts';
import type { FollowedSession, SessionObservation, SideContext } from '../observation.ts';
import { todosFrom } from '../shared/actions.ts';
import type { CopilotState } from './records/state.ts';

export async function sideFacts(
  { id, state }: FollowedSession<CopilotState>,
  { home, files }: SideContext,
): Promise<SessionObservation> {
  const folder = `${home}/session-state/${id}`;
  const [workspace, rows] = await Promise.all([
    files.text(`${folder}/workspace.yaml`),
    // Every session has a database, but reading one loads the engine.
    state.hasTodoCalls ? files.table(`${folder}/session.db`, 'todos', 'title, status') : undefined,
  ]);
  return { facts: { title: asText(parseYaml(workspace).name) || undefined, todos: rows && todosFrom(rows, 'title') } };
}
