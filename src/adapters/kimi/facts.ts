import { parseToml } from '../../store/formats.ts';
import { asNumber, asObject, asText } from '../../store/json.ts';
import type { FollowedSession, SessionObservation, SideContext } from '../observation.ts';
import type { KimiState } from './records.ts';
import { agentNameOf, stateFileOf } from './store.ts';

export async function sideFacts(
  followed: FollowedSession<KimiState>,
  { home, files }: SideContext,
): Promise<SessionObservation> {
  const [title, config] = await Promise.all([titleOf(followed, files), files.text(`${home}/config.toml`)]);
  const model = asObject(asObject(parseToml(config).models)[followed.state.modelAlias ?? '']);
  return { facts: { title, contextWindow: asNumber(model.max_context_size) } };
}

export async function titleOf({ file }: FollowedSession, files: SideContext['files']): Promise<string | undefined> {
  return agentNameOf(file.path) === 'main'
    ? asText(asObject(await files.json(stateFileOf(file.path))).title)
    : undefined;
}
