import { asNumber, asObject, asObjects } from '../../store/json.ts';
import type { FollowedSession, SessionObservation, SideContext } from '../observation.ts';

/** The window of a model that the user has defined is only in their list of models. */
export async function sideFacts(
  { session }: FollowedSession,
  { home, files }: SideContext,
): Promise<SessionObservation> {
  const providers = Object.values(asObject(asObject(await files.json(`${home}/models.json`)).providers));
  const models = providers.flatMap((provider) => asObjects(asObject(provider).models));
  return { facts: { contextWindow: asNumber(models.find(({ id }) => id === session.meta.model)?.contextWindow) } };
}
