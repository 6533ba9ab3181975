import { asNumber, asObject, asObjects } from '../../store/json.ts';
import type { FollowedSession, SessionObservation, SideContext } from '../observation.ts';

/** The window of a model that the user has defined or changed is only in their list of models. */
export async function sideFacts(
  { session }: FollowedSession,
  { home, files }: SideContext,
): Promise<SessionObservation> {
  const providers = Object.values(asObject(asObject(await files.json(`${home}/models.json`)).providers));
  const { model = '' } = session.meta;
  const entries = providers
    .map(asObject)
    .flatMap(({ modelOverrides, models }) => [
      asObject(modelOverrides)[model],
      asObjects(models).find(({ id }) => id === model),
    ]);
  return { facts: { contextWindow: entries.map((entry) => asNumber(asObject(entry).contextWindow)).find(Boolean) } };
}
