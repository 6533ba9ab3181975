import { currentCalls } from '../../session/request.ts';
import { blocked, type Activity, type Held, putsQuestion } from '../liveness/index.ts';
import type { KimiState } from './records.ts';

/** The transcript says all, if it is this process's. A request in one that is only guessed to be may have died with another. */
export function activity({ main, mark: isGuess }: Held<KimiState, boolean>): Activity {
  const asking =
    isGuess && main && currentCalls(main.session).find((call) => call.stage === 'asked' || putsQuestion(call));
  const because = 'its transcript ends in a request, and a process in its folder may have it open';
  return asking ? { signal: blocked(because, { callId: asking.id, doubtful: true }) } : {};
}
