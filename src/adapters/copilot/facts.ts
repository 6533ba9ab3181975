import { parseYaml } from '../../store/formats.ts';
import { asText } from '../../store/json.ts';
import type { FollowedSession, SessionObservation, SideContext } from '../observation.ts';

export async function sideFacts({ id }: FollowedSession, { home, files }: SideContext): Promise<SessionObservation> {
  const workspace = parseYaml(await files.text(`${home}/session-state/${id}/workspace.yaml`));
  return { facts: { title: asText(workspace.name) || undefined } };
}
