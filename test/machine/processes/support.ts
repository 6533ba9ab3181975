import { createInspector } from '../../../src/machine/processes/index.ts';
import { simulate } from '../../../src/machine/processes/simulate.ts';
import { MemorySource } from '../../../src/machine/source/memory.ts';

export const NOW = Date.UTC(2026, 0, 1, 12);
export const LONG_AGO = NOW - 60_000;

export const agent = { pid: 100, argv: ['agent'], startedAt: LONG_AGO, tty: '/dev/pts/1', cwd: '/work' };
export const pane = { id: '%1', tty: '/dev/pts/1', title: 'Ready' };

/** A inspector on a made-up machine, with a log of the calls that it makes. */
export async function probeOn(world, machine = {}) {
  const clock = { now: NOW };
  const source = new MemorySource(machine);
  const calls = [];
  const logged = Object.fromEntries(
    ['list', 'stat', 'read', 'readLinks', 'run', 'runSlow'].map((name) => [
      name,
      (batch) => {
        calls.push({ name, batch });
        return source[name](batch);
      },
    ]),
  );
  const show = (next) => simulate(source, { now: clock.now, ...next });
  await show(world);
  const inspector = createInspector(logged, source.machine, ['@session'], () => clock.now);
  const spawned = () => calls.filter(({ name }) => name === 'run').flatMap(({ batch }) => batch);
  const pids = async () => (await inspector.processes())?.map(({ pid }) => pid);
  return { source, inspector, clock, calls, show, spawned, pids };
}

export async function rewrite(source, path, change) {
  const [bytes] = await source.read([{ path, offset: 0, length: 4096 }]);
  source.write(path, change(bytes.toString()));
}
