// The one way in which fleetwatch writes to an agent: it checks, takes its turn, sends once and keeps a record.
import { type Answering, type Delivery, NO_LONGER_ASKED, Refusal } from '../../adapters/answering.ts';
import type { Fleet } from '../../fleet/fleet.ts';
import type { DeliveryResult, Reply } from '../../session/reply.ts';
import { type SessionState, findByKey, withSubagents } from '../../session/state.ts';
import { logError } from '../../machine/log.ts';
import { type AnswerOptions, channelTo, hasChannel } from './access.ts';
import { checkedText, decide } from './decision.ts';
import { withLock } from './lock.ts';
import { type Act, openLogEntry } from './log.ts';
import { paneInput } from './pane-input.ts';

/** Each takes a session's key. No delivery rejects, and none is ever tried twice. */
export interface Answers {
  answer: (key: string, answerId: string, reply: Reply) => Promise<DeliveryResult>;
  send: (key: string, text: string) => Promise<DeliveryResult>;
  interrupt: (key: string) => Promise<DeliveryResult>;
  /** Why `send` would refuse, as far as the row shows. */
  whyNoPrompt: (key: string) => string | undefined;
  /** Whether this session's vendor can be answered only once the user has installed its hook. */
  needsHook: (key: string) => boolean;
  /** Resolves once nothing is on its way. */
  settled: () => Promise<void>;
}

export interface AnswersOptions extends AnswerOptions {
  /** Where the log and the locks are kept; absent for the demo, which keeps neither. */
  stateFolder?: string;
  /** The vendor of the watched agent beneath which this process runs, if there is one. */
  agentAbove: () => Promise<string | undefined>;
}

/** An act that has passed its own checks. `run` gives `undefined` where the vendor has no way to do it. */
interface CheckedAct extends Act {
  run: (answering: Answering, delivery: Delivery) => Promise<void> | undefined;
}

const GONE = 'that session is no longer there';

export function openAnswers(fleet: Pick<Fleet, 'state'>, options: AnswersOptions): Answers {
  const underWay = new Set<Promise<DeliveryResult>>();
  const find = (key: string): SessionState | undefined => findByKey(fleet.state().sessions, key);

  async function deliver(
    key: string,
    check: (state: SessionState) => CheckedAct | Promise<CheckedAct>,
  ): Promise<DeliveryResult> {
    let isSent = false;
    let record: ReturnType<typeof openLogEntry> | undefined;
    const recordCutShort = (): void => record?.(isSent ? { status: 'unconfirmed', why: 'fleetwatch quit' } : undefined);
    process.once('exit', recordCutShort);

    async function attempt(): Promise<void> {
      const state = find(key);
      if (!state) throw new Refusal(GONE);
      if (state.stale) throw new Refusal(`${state.host} is out of reach`);
      const channel = await channelTo(options, state);
      if (!channel) throw new Refusal(paneOnly(state));
      const act = await check(state);
      const session = (): SessionState => find(key) ?? state;
      const delivery: Delivery = {
        ...channel.access,
        session,
        pane: () => paneInput(channel, session()),
        markSent: () => void (isSent = true),
      };
      const run = (): Promise<void> =>
        act.run(channel.answering, delivery) ?? Promise.reject(new Refusal(paneOnly(state)));
      const { stateFolder, now } = options;
      if (!stateFolder) return run();
      record = openLogEntry(stateFolder, state, act, now());
      return withLock(stateFolder, act.request?.answerId ?? state.id, run);
    }

    const outcome = attempt().then(
      (): DeliveryResult => ({ status: 'delivered' }),
      (error: Error): DeliveryResult => {
        if (!(error instanceof Refusal)) logError('delivery-failed', error);
        return { status: isSent && !(error instanceof Refusal) ? 'unconfirmed' : 'refused', why: error.message };
      },
    );
    underWay.add(outcome);
    const result = await outcome;
    underWay.delete(outcome);
    process.off('exit', recordCutShort);
    record?.(isSent ? result : undefined);
    return result;
  }

  return {
    answer(key, answerId, reply) {
      // A parent's row shows one of its subagents' requests, and the others are on their own rows.
      const top = find(key);
      const asker = withSubagents(top ? [top] : []).find(({ verdict }) => verdict.request?.answerId === answerId);
      return deliver(asker?.key ?? key, async (state) => {
        const agent = await options.agentAbove();
        if (agent) throw new Refusal(`an agent must not answer for you, and this command runs beneath ${agent}`);
        const { request } = state.verdict;
        if (request?.answerId !== answerId) throw new Refusal(whyNotAsked(state));
        const said = decide(request, reply);
        return { request, said, run: (answering, delivery) => answering.answer(delivery, answerId, said) };
      });
    },
    send: (key, given) =>
      deliver(key, (state) => {
        const text = checkedText(given);
        const why = whyNoPrompt(state);
        if (why) throw new Refusal(why);
        return { said: { type: 'prompt', text }, run: (answering, delivery) => answering.send?.(delivery, text) };
      }),
    interrupt: (key) =>
      deliver(key, (state) => {
        const why = whyNoInput(state);
        if (why) throw new Refusal(why);
        return { said: { type: 'interrupt' }, run: (answering, delivery) => answering.interrupt?.(delivery) };
      }),
    whyNoPrompt(key) {
      const state = find(key);
      if (!state) return GONE;
      return hasChannel(options, state) ? whyNoPrompt(state) : paneOnly(state);
    },
    needsHook(key) {
      const { vendor } = find(key) ?? {};
      const { hooks, answering } = options.adapters.find((adapter) => adapter.vendor === vendor) ?? {};
      return answering !== undefined && hooks?.onlyByName === true;
    },
    settled: () => Promise.all(underWay).then(() => {}),
  };
}

function whyNotAsked({ verdict: { state, request } }: SessionState): string {
  if (state !== 'waiting') return NO_LONGER_ASKED;
  return request?.answerId ? `${NO_LONGER_ASKED}, and another is` : 'what it asks now can only be answered in its pane';
}

function paneOnly({ vendor }: SessionState): string {
  return `${vendor} takes input safely only in its own pane`;
}

function whyNoInput({ verdict, session }: SessionState): string | undefined {
  if (session.meta.parent !== undefined) return 'it is a subagent, and only its parent takes input';
  return verdict.state === 'done' ? 'its agent has exited' : undefined;
}

function whyNoPrompt(state: SessionState): string | undefined {
  const { presence, verdict } = state;
  const unattended = presence.holder === 'terminal' ? undefined : 'no terminal has it open';
  return whyNoInput(state) ?? unattended ?? (verdict.state === 'waiting' ? 'a dialog is open in its pane' : undefined);
}
