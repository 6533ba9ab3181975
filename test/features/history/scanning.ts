import { scan } from '../../../src/features/history/scan/index.ts';
import { remoteSource } from '../../../src/machine/source/remote/index.ts';
import { optionsFor } from '../../support/fleet.ts';

/** A `sh` on this machine stands in for a host, so the host's `grep` and `awk` do run. */
export function shellHost(env, command = (argv) => [...argv]) {
  const transport = { id: 'sh', description: { program: 'sh' }, command };
  return { source: remoteSource(transport, { env, now: Date.now }), transport };
}

/** What a job makes of each session on a host, less what depends on how the host is reached. */
export async function resultsOf(host, job, more = {}) {
  const found = {};
  await scan(optionsFor(undefined, { hosts: [{ name: 'host', ...host }], ...more }), job, {
    onSession({ transcript, id, parent, project, result, session: { meta, lastEventAt } }) {
      found[`${transcript} ${id}`] = { transcript, id, parent, project, result, meta, lastEventAt };
    },
    onProblem() {},
  });
  return found;
}
