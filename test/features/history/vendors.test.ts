// For every vendor, `usage`, `search` and `audit` say of a recorded session what its row says, here and over a link.
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { adapters } from '../../../src/adapters/index.ts';
import { scan } from '../../../src/features/history/scan/index.ts';
import { search } from '../../../src/features/history/search/index.ts';
import { sizeOf, usageReport } from '../../../src/features/history/usage/report.ts';
import { localSource } from '../../../src/machine/source/local.ts';
import { spentSince } from '../../../src/session/recent-usage.ts';
import { withSubagents } from '../../../src/session/state.ts';
import { totalTokens } from '../../../src/session/usage.ts';
import { disk, temporaryFolder } from '../../machine/source/machines.ts';
import { optionsFor, statesOn } from '../../support/fleet.ts';
import { loadMoment, momentNames, sourceAt } from '../../support/replay.ts';
import { contentOf } from '../../support/sqlite.ts';
import { resultsOf, shellHost } from './scanning.ts';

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
  const { groups, total } = usageReport(scanned, 'session', -Infinity, () => true);
  const inRows = states.flatMap((state) => {
    const tokens = withSubagents([state]).reduce((sum, { session }) => sum + sizeOf(totalTokens(session.usage)), 0);
    return tokens > 0 ? [`${state.id} ${state.project} ${tokens}`] : [];
  });
  const inUsage = groups
    .filter(({ tokens }) => sizeOf(tokens) > 0)
    .map(({ key, session, tokens }) => `${key} ${session.project} ${sizeOf(tokens)}`);
  expect(inUsage.sort()).toEqual(inRows.sort());
  // The header's cost today is this sum.
  expect(spentSince(withSubagents(states), 0).tokens).toBe(sizeOf(total.tokens));

  const audited = Object.values(await resultsOf({ source }, { kind: 'audit' }, { now }));
  for (const { transcript, id, session } of withSubagents(states).filter((state) => state.transcript)) {
    const { calls, causes } = session.reads;
    const result = expect.objectContaining({ calls, causes });
    expect(audited).toContainEqual(expect.objectContaining({ transcript, id, result }));
  }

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

test.each(adapters.map(({ vendor }) => vendor))('%s, from a disk and over a link', async (vendor) => {
  const moment = loadMoment(byScenario.get(`${vendor}/approval-given`) ?? byScenario.get(`${vendor}/allowed-command`));
  const home = temporaryFolder();
  for (const file of moment.files)
    disk.write(join(home, relative(moment.env.HOME, file.path)), await contentOf(file), file.modifiedAt);
  const env = { HOME: home, PATH: process.env.PATH };
  const [{ session }] = (await statesOn(await sourceAt(moment), { now: () => moment.now })).filter(
    (state) => state.transcript,
  );

  async function resultOf(job) {
    const here = await resultsOf({ source: localSource(env) }, job);
    expect(await resultsOf(shellHost(env), job)).toEqual(here);
    expect(Object.values(here)).toHaveLength(1);
    return Object.values(here)[0].result;
  }

  const { minutes } = await resultOf({ kind: 'usage' });
  expect(minutes.reduce((sum, [, , tokens]) => sum + sizeOf(tokens), 0)).toBe(sizeOf(totalTokens(session.usage)));
  expect(await resultOf({ kind: 'audit' })).toMatchObject({ calls: session.reads.calls });
  const [program] = session.timeline.find(({ kind }) => kind === 'shell').text.split(' ');
  expect(await resultOf({ kind: 'search', words: [program.toUpperCase()], toolOutput: false })).toContainEqual(
    expect.objectContaining({ role: 'command' }),
  );
});
