import { expect, onTestFinished, test } from 'vitest';
import { adapters } from '../../../src/adapters/index.ts';
import { openAnswers } from '../../../src/features/answer/index.ts';
import { withListedRequests } from '../../../src/features/answer/listing.ts';
import { demoHosts } from '../../../src/features/demo/index.ts';
import { watchFleet } from '../../../src/fleet/open.ts';
import { eventually } from '../../cli/world.ts';

test.each(['allow', 'deny'])(
  "each of the demo's requests can be given %s, and its session then goes on",
  async (type) => {
    const start = Date.now();
    const options = {
      hosts: await demoHosts(adapters, () => start),
      adapters,
      since: Infinity,
      now: () => start,
      env: {},
    };
    const fleet = withListedRequests(watchFleet(options), options);
    onTestFinished(fleet.close);
    await fleet.settled();
    const answers = openAnswers(fleet, { ...options, agentAbove: async () => undefined });
    const asking = () => fleet.state().sessions.filter(({ verdict }) => verdict.request?.answerId);
    const asked = asking();
    expect(new Set(asked.map(({ verdict }) => verdict.request.kind))).toEqual(new Set(['approve', 'answer', 'plan']));

    for (const { key, verdict } of asked) {
      const reply =
        verdict.request.kind === 'answer' && type === 'allow'
          ? { type: 'choices', choices: [{ options: [2] }] }
          : { type };
      expect(await answers.answer(key, verdict.request.answerId, reply)).toEqual({ status: 'delivered' });
    }
    const statesNow = () =>
      asked.map(({ key }) => fleet.state().sessions.find((state) => state.key === key).verdict.state);
    await eventually(statesNow).toEqual(asked.map(() => 'active'));
  },
);
