import { expect, onTestFinished, test, vi } from 'vitest';
import { adapters } from '../../../src/adapters/index.ts';
import { withListedRequests } from '../../../src/features/answer/listing.ts';
import { watchFleet } from '../../../src/fleet/open.ts';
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
