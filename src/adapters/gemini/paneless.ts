// Outside tmux, a command that is in no process has not been allowed yet. Of any other call, only its silence is known.
import { posix } from 'node:path';
import { USUAL_PATIENCE } from '../../session/decide.ts';
import { currentCalls } from '../../session/request.ts';
import type { OpenCall } from '../../session/session.ts';
import { allowsEverything } from './agents.ts';
import { blocked, type Finding, likeliest, putsQuestion, working } from './finding.ts';
import type { Work } from './work.ts';

/** By then a call that was allowed has begun its command, or made its edit. */
const TIME_TO_BEGIN = 1500;
const BOOKKEEPING = /^(update_topic|write_todos|tracker_\w+)$/;
const CONTAINER = /^(docker|podman)$/;

/** A command's process ends before its result is written: long before, in a batch. */
const seenRunning = new WeakSet<OpenCall>();

export function judgeWithoutPane(work: Work, quietFor: number): Finding {
  const { agent, members, running, undecided, children, lastWriteAt } = work;
  for (const call of running) seenRunning.add(call);
  const mayAsk = !allowsEverything(agent);
  const call = likeliest(undecided.filter((each) => putsQuestion(each) || (mayAsk && !seenRunning.has(each))));
  const mayHideOne = mayAsk && work.turn === 'open' && members.at(-1)?.state.hidesCalls;
  if (!call && !mayHideOne) return {};
  if (call && putsQuestion(call))
    return {
      ...blocked('its transcript ends in an unanswered request', { callId: call.id, doubtful: !isAlone(call, work) }),
      unsettled: false,
    };

  const type = call?.action.type;
  // Such as a hook, or the command of a call that is not written yet.
  const hasNewChild = running.length === 0 && children.some(({ startedAt }) => startedAt >= lastWriteAt);
  const patience = type === 'shell' || type === 'edit' ? TIME_TO_BEGIN : USUAL_PATIENCE.doubtAfter;
  if (hasNewChild || quietFor < patience) return working('its transcript has a call under way');
  // In a sandbox, the commands are the container's children.
  const isSandboxed = children.some(({ argv }) => CONTAINER.test(posix.basename(argv[0] ?? '')));
  const isCertain = call !== undefined && type === 'shell' && isAlone(call, work) && !isSandboxed;
  const because = isCertain
    ? 'its command has not started'
    : 'a call that can need approval has stayed open, and it has no pane';
  return { ...blocked(because, { callId: call?.id, doubtful: !isCertain }), unsettled: false };
}

/** Otherwise it may be over, and waiting for the rest of its batch. */
function isAlone(call: OpenCall, { members }: Work): boolean {
  const batch = members.map(({ session }) => currentCalls(session)).find((calls) => calls.includes(call)) ?? [];
  return batch.every(
    (other) => other === call || (other.action.type === 'other' && BOOKKEEPING.test(other.action.name)),
  );
}
