import { asObject, asText, type Json } from '../../store/json.ts';
import type { FollowedSession, SessionObservation, SideContext } from '../observation.ts';
import { typedWords } from '../shared/typed.ts';
import { isSubagent, manifestOf } from './store.ts';

export async function readManifest({ file }: FollowedSession, files: SideContext['files']): Promise<Json> {
  return asObject(await files.json(manifestOf(file.path)));
}

export async function sideFacts(followed: FollowedSession, { files }: SideContext): Promise<SessionObservation> {
  const { cwd, interactive, metadata, prompt } = await readManifest(followed, files);
  const { title, git } = asObject(metadata);
  const place = { cwd: asText(cwd), branch: asText(asObject(git).branch) };
  if (isSubagent(followed.file.path)) return { facts: place };
  // A prompt is written with the model's answer. The manifest has the first one from the start.
  const lastPrompt = followed.session.lastPrompt ? undefined : typedWords(asText(prompt) ?? '') || undefined;
  return { facts: { ...place, title: asText(title), headless: interactive === false, lastPrompt } };
}
