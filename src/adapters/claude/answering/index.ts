import type { Decision } from '../../../session/reply.ts';
import { type SessionState, withSubagents } from '../../../session/state.ts';
import { ANSWERED_IN_PANE, type Answering, type Delivery, NO_LONGER_ASKED, pollFor, Refusal } from '../../answering.ts';
import { hookStore } from '../../shared/hook-store.ts';
import { interrupt, send } from './composer.ts';
import { deliverCommand, NOT_WAITING } from './hook.ts';
import { hookBehind, isWaitOver, readWaitingHooks, statusFileOf, type WaitingHook, watchRequests } from './requests.ts';

const DIALOG_CLOSES_MS = 10_000;
/** The transcript trails the dialog, and says nothing at all while some allowed calls run. */
const TRANSCRIPT_SHOWS_MS = 600;
const DENIED = 'The user denied this.';

export const answering: Answering = {
  watchRequests,
  answer,
  send,
  interrupt,
  sessionVariable: 'CLAUDE_CODE_SESSION_ID',
};

async function answer(delivery: Delivery, answerId: string, decision: Decision): Promise<void> {
  const [files = []] = await delivery.source.walk([hookStore(delivery.hooksFolder, 'claude')]);
  const hooks = await readWaitingHooks(delivery, files);
  const callId = delivery.session().verdict.request?.id;
  const hook = hookBehind(delivery.session(), hooks);
  if (hook?.request.answerId !== answerId) throw new Refusal(NO_LONGER_ASKED);

  const output = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: hookDecision(hook, decision) } };
  const statusFile = statusFileOf(delivery.home, hook.claudePid);
  const command = deliverCommand(statusFile, hook.waitBegan, hook.files);
  delivery.markSent();
  const [result] = await delivery.source.run([command], `${JSON.stringify(output)}\n`);
  if (result?.status === NOT_WAITING) throw new Refusal(NO_LONGER_ASKED);

  const isClosed = async (): Promise<boolean> =>
    delivery.session().verdict.request?.id !== callId || (await isWaitOver(delivery, hook));
  if (!(await pollFor(isClosed, DIALOG_CLOSES_MS))) throw new Error('its dialog is still open');
  // Claude Code ignores a hook's answer once the pane has given one, and only the transcript says which won.
  const fate = await pollFor(() => fateOf(delivery.session(), callId), TRANSCRIPT_SHOWS_MS);
  if (fate === (decision.type === 'deny' ? 'ran' : 'declined')) throw new Refusal(ANSWERED_IN_PANE);
}

/** Never with `interrupt`, which from a hook that lost to the pane cancels the next request, nor with new permissions. */
function hookDecision({ input, action }: WaitingHook, decision: Decision): object {
  if (decision.type === 'deny')
    return { behavior: 'deny', message: decision.reason ? `${DENIED} They said: ${decision.reason}` : DENIED };
  // A plan and a question ignore an allow that does not carry their input.
  if (action.type === 'proposal') return { behavior: 'allow', updatedInput: input };
  if (action.type !== 'question' || decision.type !== 'answers') return { behavior: 'allow' };
  const answers = action.questions.map(({ text }, at) => [text, decision.answers[at]?.join(', ')] as const);
  return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
}

function fateOf(state: SessionState, callId: string | undefined): 'ran' | 'declined' | 'failed' | undefined {
  for (const { session } of withSubagents([state])) {
    if (session.openCalls.some(({ id, stage }) => id === callId && stage === 'started')) return 'ran';
    const outcome = session.timeline.findLast(({ call }) => call?.id === callId)?.call?.outcome;
    if (outcome) return outcome === 'ok' ? 'ran' : outcome;
  }
  return undefined;
}
