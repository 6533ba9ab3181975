// The event log says whether Grok asks. Its title keeps a spinner after a turn has failed, so that only confirms a request.
import { posix } from 'node:path';
import type { Signal } from '../../session/presence.ts';
import { currentCalls } from '../../session/request.ts';
import { parseToml } from '../../store/formats.ts';
import { asObject } from '../../store/json.ts';
import type { Agent } from '../liveness/agents.ts';
import { blocked, putsQuestion, resting, working } from '../liveness/evidence.ts';
import type { Finding, Held, LivenessContext } from '../liveness/liveness.ts';
import type { FollowedSession } from '../observation.ts';
import { CHOICES } from './dialogs.ts';
import { readEventLog, TAKE_BACKS } from './event-log.ts';
import type { GrokState } from './records/state.ts';

/** Every call is logged as a request, and one that needs no approval is granted within this time. */
const AUTOMATIC_GRANT_MS = 300;
/** In `auto` mode a model reviews each request. By default it gives up after 30 seconds, and the person is asked. */
const REVIEW_MS = 31_000;
/** A turn can end before its subagent has written anything, and the next begins only after the subagent's has ended. */
const SUBAGENT_HANDOVER_MS = 2000;
const AUTO_MODE = /--permission-mode[= ]auto\b/;
/** These tools are granted like any other, and then wait for a person. */
const QUESTION_TOOL = /^(ask_user_question|exit_plan_mode)$/;

export async function activity({ main, agent, since }: Held<GrokState>, context: LivenessContext): Promise<Finding> {
  // An editor runs `grok agent`, and shows its requests.
  return main
    ? readActivity(main, { agent, since, canAsk: !agent.headless || agent.args[0] === 'agent' }, context)
    : {};
}

export async function readActivity(
  followed: FollowedSession<GrokState>,
  { agent, since, canAsk }: { agent?: Agent; since: number; canAsk: boolean },
  context: LivenessContext,
): Promise<Finding> {
  const { id, session, state, file } = followed;
  const { files, home, now } = context;
  const log = await readEventLog(followed, context);
  // The transcript may be the first to say that a turn has ended.
  if (!log.isInTurn || log.at < since || (session.turn?.phase !== 'started' && (session.turn?.at ?? 0) > log.at)) {
    const handsOver = state.atWork.some((child) => {
      const { turn, lastEventAt = 0 } = context.sessions.get(child)?.session ?? session;
      return turn?.phase === 'completed' && now - lastEventAt < SUBAGENT_HANDOVER_MS;
    });
    return handsOver ? { signal: working('a subagent is starting or reporting'), unsettled: true } : {};
  }
  const takenBackAt = log.isUnanswered && (await files.fold(`${home}/logs/unified.jsonl`, TAKE_BACKS))?.get(id);
  if (takenBackAt && takenBackAt >= log.at)
    return { signal: resting('its prompt was taken back', { at: takenBackAt }) };

  const asking = log.calls.find(({ isAsking }) => isAsking) ?? log.calls.find(({ tool }) => QUESTION_TOOL.test(tool));
  const calls = currentCalls(session).filter(
    ({ id, at = 0 }) => !log.completed.includes(id) && at >= (asking?.startedAt ?? 0),
  );
  const what = log.calls.length > 0 ? { callId: calls[0]?.id } : { thinking: true };
  const atWork = working('its event log has a turn under way', what);
  if (!asking || !canAsk) return { signal: atWork };

  const waited = now - asking.changedAt;
  if (waited < AUTOMATIC_GRANT_MS) return { signal: atWork, unsettled: true };
  const doubtful = asking.isAsking && (!agent || (await mayBeInReview(agent, context)));
  if (doubtful && agent && waited < REVIEW_MS) return { signal: atWork, unsettled: true };
  const call = calls.findLast((each) => asking.isAsking || putsQuestion(each));
  const plan = call?.action.type === 'proposal' && (await files.text(`${posix.dirname(file.path)}/plan.md`));
  const unwritten: Signal['action'] = call ? undefined : { type: 'other', name: asking.tool, input: undefined };
  const request = {
    doubtful,
    callId: call?.id,
    action: plan ? ({ type: 'proposal', text: plan } as const) : unwritten,
  };
  return { signal: blocked('its event log ends in an unanswered request', request), unsettled: doubtful };
}

/** The log does not say when the reviewer passes a request on to the person. */
async function mayBeInReview({ pane, args }: Agent, { files, home }: LivenessContext): Promise<boolean> {
  // The title blinks while the terminal is out of focus, so the text is read too.
  if (pane) return pane.titleSays !== 'asking' && !CHOICES.test((await pane.text()) ?? '');
  return (
    AUTO_MODE.test(args.join(' ')) ||
    asObject(parseToml(await files.text(`${home}/config.toml`)).ui).permission_mode === 'auto'
  );
}
