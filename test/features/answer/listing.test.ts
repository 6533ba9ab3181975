import { expect, onTestFinished, test, vi } from 'vitest';
import { adapters } from '../../../src/adapters/index.ts';
import { withListedRequests } from '../../../src/features/answer/listing.ts';
import { loadFleet, watchFleet } from '../../../src/fleet/open.ts';
import { loadMoment, sourceAt } from '../../support/replay.ts';

test("one host is shown without another host's requests", async () => {
  const moment = loadMoment('codex/command-approval/pending');
  const hostWith = async (name, follow) => ({
    name,
    source: await sourceAt(moment),
    answering: { watchRequests: () => ({ follow, listing: () => undefined, close() {} }) },
  });
  const never = vi.fn<() => Promise<void>>(() => new Promise(() => {}));
  const hosts = [await hostWith('local', async () => {}), await hostWith('silent', never)];
  const options = { hosts, adapters, since: Infinity, now: () => moment.now, env: {} };
  const fleet = withListedRequests(watchFleet(options), options);
  onTestFinished(() => fleet.close());
  await vi.waitFor(() => expect(never).toHaveBeenCalled(), 10_000);
  await expect(fleet.shown('local')).resolves.toBeUndefined();
});

test.each([
  ['holds up a fleet only for a while', false],
  ['holds up a fleet that needs the requests until it answers', true],
])('an agent that does not answer %s', async (_, needsRequests) => {
  const moment = loadMoment('codex/command-approval/pending');
  const { promise: answered, resolve: answer } = Promise.withResolvers();
  const answering = { watchRequests: () => ({ follow: () => answered, listing: () => undefined, close() {} }) };
  const hosts = [{ name: 'local', source: await sourceAt(moment), answering }];
  const options = { hosts, adapters, since: Infinity, now: () => moment.now, env: {} };
  const loaded = await loadFleet(options);
  const [fleet, other] = [withListedRequests(loaded, options, { needsRequests }), withListedRequests(loaded, options)];
  onTestFinished(() => fleet.close());
  const settled = vi.fn<() => void>();
  const settling = fleet.settled().then(settled);
  await other.settled();
  expect(settled).toHaveBeenCalledTimes(needsRequests ? 0 : 1);
  answer();
  await settling;
});
