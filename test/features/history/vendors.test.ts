// For every vendor, `usage` and `search` say of a recorded session what its row says.
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { scan } from '../../../src/features/history/scan/index.ts';
import { search } from '../../../src/features/history/search/index.ts';
import { sizeOf, usageReport } from '../../../src/features/history/usage/report.ts';
import { withSubagents } from '../../../src/session/state.ts';
import { totalTokens } from '../../../src/session/usage.ts';
import { optionsFor, statesOn } from '../../support/fleet.ts';
import { loadMoment, momentNames, sourceAt } from '../../support/replay.ts';

/** Its folder changed after its last request, and `usage` goes by the folder of that request. */
const MOVED_ON = 'copilot/watched-folder-changed';
const byScenario = new Map(momentNames().map((name) => [dirname(name), name]));
const lastMoments = [...byScenario].filter(([scenario]) => scenario !== MOVED_ON).map(([, name]) => name);

test.each(lastMoments)('%s', async (name) => {
  const moment = loadMoment(name);
  const [source, now] = [await sourceAt(moment), () => moment.now];
  const states = (await statesOn(source, { now })).filter(({ transcript }) => transcript);

  const scanned = [];
  await scan(optionsFor(source, { now }), { kind: 'usage' }, { onSession: (one) => scanned.push(one), onProblem() {} });
  const { groups } = usageReport(scanned, 'session', -Infinity, () => true);
  const inRows = states.flatMap((state) => {
    const tokens = withSubagents([state]).reduce((sum, { session }) => sum + sizeOf(totalTokens(session.usage)), 0);
    return tokens > 0 ? [`${state.id} ${state.project} ${tokens}`] : [];
  });
  const inUsage = groups
    .filter(({ tokens }) => sizeOf(tokens) > 0)
    .map(({ key, session, tokens }) => `${key} ${session.project} ${sizeOf(tokens)}`);
  expect(inUsage.sort()).toEqual(inRows.sort());

  for (const { id, project, session } of states) {
    const words = session.timeline
      .find(({ kind }) => kind === 'prompt')
      ?.text.match(/\w+/g)
      ?.slice(0, 2);
    if (!words) continue;
    const { found } = await search(optionsFor(source, { now }), { words, toolOutput: false }, { onProblem() {} });
    expect(found).toContainEqual(expect.objectContaining({ id, project }));
  }
});
