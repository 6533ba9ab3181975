// A fleetwatch left running for a whole scenario, as a dashboard is. It can be wrong where a fresh run is right.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/**
 * Starts the probe with `serve` in place of `--json`. Its rows are what it knows already: asking does not make it look.
 * `--follow` would not do, since it cannot say that a row has gone.
 */
export async function startWatcher(probe, env) {
  // A cache of its own, or the fresh runs would start from the watcher's checkpoints.
  const child = spawn('bash', ['-c', probe.replace('--json', 'serve')], {
    env: { ...env, XDG_CACHE_HOME: `${env.TMPDIR}/watcher-cache` },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const lines = createInterface({ input: child.stdout });
  const [url] = await Promise.race([once(lines, 'line'), once(lines, 'close')]);
  if (!URL.canParse(url)) throw new Error('the watcher gave no URL; a probe that cannot serve needs --fresh-only');
  return { pid: child.pid, rows: async () => (await fetch(url)).json() };
}
