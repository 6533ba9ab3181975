import { expect, onTestFinished, test } from 'vitest';
import { adapters } from '../../src/adapters/index.ts';
import { loadFleet, watchFleet } from '../../src/fleet/open.ts';
import { MemorySource } from '../../src/machine/source/memory.ts';

const COWORK = 'Library/Application Support/Claude/local-agent-mode-sessions/org/account';

function machine(platform) {
  const source = new MemorySource({ platform, home: '/Users/me' });
  const session = (home, id) =>
    source.write(
      `/Users/me/${home}/projects/-p/${id}.jsonl`,
      `${JSON.stringify({ type: 'user', uuid: id, timestamp: new Date().toISOString(), message: { content: 'hello' } })}\n`,
    );
  session(`${COWORK}/local_1/.claude`, 'cowork');
  source.write(`/Users/me/${COWORK}/local_1.json`, '{}');
  session('Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig', 'xcode');
  return {
    session,
    options: { hosts: [{ name: 'local', source }], adapters, since: Infinity, refreshEvery: 10, now: Date.now },
  };
}
const ids = (fleet) =>
  fleet
    .state()
    .sessions.map(({ id }) => id)
    .sort();

test.each([
  ['darwin', ['cowork', 'xcode']],
  ['linux', []],
])("on %s, the desktop apps' homes give %j", async (platform, expected) => {
  const fleet = await loadFleet(machine(platform).options);
  fleet.close();
  expect(ids(fleet)).toEqual(expected);
});

test('a home that Cowork makes later is watched too', async () => {
  const { session, options } = machine('darwin');
  const fleet = watchFleet(options);
  onTestFinished(fleet.close);
  await fleet.settled();
  session(`${COWORK}/local_2/.claude`, 'later');
  await expect.poll(() => ids(fleet), { timeout: 30_000 }).toContain('later');
  session(`${COWORK}/local_2/.claude`, 'beside');
  await expect.poll(() => ids(fleet), { timeout: 30_000 }).toEqual(['beside', 'cowork', 'later', 'xcode']);
});
