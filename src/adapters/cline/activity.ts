// The manifest's status tells a call that asks from one that runs. It is also the only record of an interrupt, and of a
// prompt that the model has not answered yet.
import { posix } from 'node:path';
import { currentCalls } from '../../session/request.ts';
import {
  blocked,
  hasTurnSince,
  type Held,
  type LivenessContext,
  type Activity,
  putsQuestion,
  resting,
  working,
} from '../liveness/index.ts';
import { readManifest } from './facts.ts';
import type { ClineState } from './records.ts';
import { manifestOf } from './store.ts';

export async function activity(
  { main, since, mark: isGuess }: Held<ClineState, boolean>,
  { files }: LivenessContext,
): Promise<Activity> {
  if (!main) return {};
  const path = manifestOf(main.file.path);
  const manifest = files.inside(posix.dirname(path))?.find((file) => file.path === path);
  // A kill leaves the status as it was.
  if (!hasTurnSince(main, since) && (manifest?.modifiedAt ?? 0) < since) return {};
  const question = currentCalls(main.session).find(putsQuestion);
  switch ((await readManifest(main, files)).status) {
    case 'idle':
      return { signal: resting('its manifest says that it is idle') };
    case 'pending':
      return { signal: blocked('its manifest says that a call is pending', { doubtful: isGuess }) };
    case 'running':
      return {
        signal: question
          ? blocked('its transcript ends in a question', { callId: question.id, doubtful: isGuess })
          : working('its manifest says that it is running'),
      };
    default:
      return {};
  }
}
