// How a demo story goes on once the user has answered it, sent it a prompt or interrupted it.
import { type Answering, type Delivery, NO_LONGER_ASKED, Refusal } from '../../adapters/answering.ts';
import type { DemoTool } from '../../adapters/demo.ts';
import type { Decision } from '../../session/reply.ts';
import type { SessionState } from '../../session/state.ts';
import { digest } from '../../text/digest.ts';
import { approve, at, prompt, reply, result, type TimedStep } from './script.ts';

/** Given a story's steps so far, those to come and the present second, gives the steps that come instead. */
export type Rewrite = (past: readonly TimedStep[], future: readonly TimedStep[], second: number) => TimedStep[];

export function demoAnswering(rewrite: (sessionId: string, how: Rewrite) => Promise<void>): Answering {
  const rewriteStory = (delivery: Delivery, how: Rewrite): Promise<void> => rewrite(delivery.session().id, how);
  return {
    watchRequests: () => ({
      follow: () => Promise.resolve(),
      listing(state) {
        const { action, reason } = state.verdict.request ?? {};
        return action && { request: { action, reason, answerId: answerIdOf(state) } };
      },
      close() {},
    }),
    answer: (delivery, _, decision) =>
      rewriteStory(delivery, (past, future, second) => {
        const last = past.at(-1);
        if (last?.kind !== 'call' || !last.tool.asks) throw new Refusal(NO_LONGER_ASKED);
        return afterAnswer(last.tool, decision, future, second);
      }),
    send: (delivery, text) =>
      rewriteStory(delivery, (past, _, second) => [
        ...at(second, closeOpenCall(past), prompt(text)),
        ...at(second + 4, reply('Done, as far as a demo can do it.')),
      ]),
    interrupt: (delivery) =>
      rewriteStory(delivery, (past, _, second) => {
        if (past.at(-1)?.kind === 'reply') throw new Refusal('no turn is under way');
        return at(second, closeOpenCall(past), reply('Stopped.'));
      }),
  };
}

/** The same in every run, so that an id from one command works in the next. */
function answerIdOf({ id, verdict }: SessionState): string {
  return digest(`${id} ${verdict.request?.id}`).slice(0, 16);
}

function afterAnswer(tool: DemoTool, decision: Decision, future: readonly TimedStep[], second: number): TimedStep[] {
  const [next] = future;
  if (decision.type === 'deny')
    return [
      ...at(second, result(tool, 'The user denied this.', 1)),
      ...at(second + 3, reply('Understood. I have left it.')),
    ];
  // The story goes on as written, only sooner.
  if (next?.kind === 'approval') return future.map((step) => ({ ...step, second: step.second - next.second + second }));
  const said = decision.type === 'answers' ? decision.answers.flat().join(', ') : undefined;
  return [
    ...at(second, approve(tool), result(tool, said)),
    ...at(second + 5, reply(said ? `Going with: ${said}.` : 'That is done.')),
  ];
}

function closeOpenCall(past: readonly TimedStep[]): ReturnType<typeof result>[] {
  const last = past.at(-1);
  return last?.kind === 'call' || last?.kind === 'approval' ? [result(last.tool, 'Stopped.', 1)] : [];
}
