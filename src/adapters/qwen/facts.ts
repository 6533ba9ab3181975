import { asObject, asText } from '../../store/json.ts';
import { nobody } from '../liveness/index.ts';
import type { FollowedSession, SessionObservation, SideContext } from '../observation.ts';
import { subagentMetaOf } from './store.ts';

/** A subagent that is cut short does not say so in its transcript. */
export async function sideFacts(
  { file }: FollowedSession,
  { files }: SideContext,
): Promise<SessionObservation | undefined> {
  const metaFile = subagentMetaOf(file.path);
  if (!metaFile) return undefined;
  const { description, status } = asObject(await files.json(metaFile));
  const hasEnded = /^(completed|failed|cancelled)$/.test(asText(status) ?? '');
  return { facts: { title: asText(description) }, presence: hasEnded ? nobody('it has ended') : undefined };
}
