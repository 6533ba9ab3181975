// The event log says whether Grok asks. Its title keeps a spinner after a turn has failed, so that only confirms a request.
import { posix } from 'node:path';
import { currentCalls } from '../../session/request.ts';
import { parseToml } from '../../store/formats.ts';
import { asObject } from '../../store/json.ts';
import type { Activity, Agent, Held, LivenessContext, Signal } from '../liveness/index.ts';
import { blocked, putsQuestion, resting, working } from '../liveness/index.ts';
import { CHOICES } from './dialogs.ts';
import { readEventLog, TAKE_BACKS } from './event-log.ts';
import type { GrokState } from './records/state.ts';

/** Every call is logged as a request, and one that needs no approval is granted within this time. */
const AUTOMATIC_GRANT_MS = 300;
/** In `auto` mode a model reviews each request. By default it gives up after 30 seconds, and the person is asked. */
const REVIEW_MS = 31_000;
/** A turn can end before its subagent has written anything, and the next begins only after the subagent's has ended. */
const SUBAGENT_HANDOVER_MS = 2000;
/** These tools are granted like any other, and then wait for a person. */
const QUESTION_TOOL = /^(ask_user_question|exit_plan_mode)$/;

type GrokContext = LivenessContext<GrokState>;
/** `agent` is absent where the process cannot be seen. */
type GrokHeld = Pick<Held<GrokState>, 'main' | 'since'> & { agent?: Agent };

export async function activity({ main, agent, since }: GrokHeld, context: GrokContext): Promise<Activity> {
  if (!main) return {};
  const { id, session, state, file } = main;
  const { files, home, now } = context;
  const log = await readEventLog(main, context);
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
  const unfinished = currentCalls(session).filter((call) => !log.completed.includes(call.id));
  const calls = unfinished.filter(({ at = 0 }) => at >= (asking?.startedAt ?? 0));
  const what = log.calls.length > 0 ? { callId: calls[0]?.id } : { thinking: true };
  const atWork = working('its event log has a turn under way', what);
  // An editor runs `grok agent`, and shows its requests.
  const canAsk = agent ? !agent.headless || agent.args[0] === 'agent' : !session.meta.headless;
  if (!asking || !canAsk) return { signal: atWork };

  const waited = now - asking.changedAt;
  if (waited < AUTOMATIC_GRANT_MS) return { signal: atWork, recheckAt: asking.changedAt + AUTOMATIC_GRANT_MS };
  const doubtful = asking.isAsking && (!agent || (await mayBeInReview(agent, context)));
  if (doubtful && agent && waited < REVIEW_MS) return { signal: atWork, unsettled: true };
  const call = calls.findLast((each) => asking.isAsking || putsQuestion(each));
  const plan = call?.action.type === 'proposal' && (await files.text(`${posix.dirname(file.path)}/plan.md`));
  const unwritten: Signal['action'] = call ? undefined : { type: 'other', name: asking.tool, input: undefined };
  const action: Signal['action'] = plan ? { type: 'proposal', text: plan } : unwritten;
  const request = { doubtful, callId: call?.id, action };
  return { signal: blocked('its event log ends in an unanswered request', request), unsettled: doubtful };
}

/** The log does not say when the reviewer passes a request on to the person. */
async function mayBeInReview({ pane, args }: Agent, { files, home }: LivenessContext): Promise<boolean> {
  // The title blinks while the terminal is out of focus, so the text is read too.
  if (pane) return pane.titleSays !== 'asking' && !CHOICES.test((await pane.text()) ?? '');
  const config = parseToml(await files.text(`${home}/config.toml`));
  return /--permission-mode[= ]auto\b/.test(args.join(' ')) || asObject(config.ui).permission_mode === 'auto';
}
