import { posix } from 'node:path';
import type { Process, ProcessDetails } from '../../machine/processes/inspector.ts';
import type { Adapter } from '../adapter.ts';
import type { ObserveContext } from '../observation.ts';
import { argumentsTo, type Program } from './program.ts';

/** One running copy of a vendor's CLI, however many processes it takes. */
export interface Agent extends ProcessDetails {
  /** The process that does the work: the last of `chain`. */
  process: Process;
  /** The launcher, then each process that it handed the same arguments to. */
  chain: Process[];
  /** What follows the command's name. */
  args: string[];
}

const EXECS_WITHIN = 3000;

type Launch = Pick<Agent, 'process' | 'chain' | 'args'>;

/** The program's running copies whose own home is the one watched, oldest first; `undefined` if processes are hidden. */
export async function findAgents(
  scene: Pick<ObserveContext, 'home' | 'machine' | 'now' | 'inspector'>,
  program: Program & Pick<Adapter, 'home'>,
): Promise<Agent[] | undefined> {
  const processes = await scene.inspector.processes();
  if (!processes) return undefined;
  const launches = findLaunches(processes, program, scene.now);
  if (launches.length === 0) return [];

  const details = await scene.inspector.details(launches.map(({ process }) => process));
  return launches.flatMap((launch) => {
    const found = details.get(launch.process.pid);
    if (!found) return [];
    const home = program.home({ home: found.env.HOME ?? scene.machine.home, env: found.env });
    return posix.resolve(found.cwd ?? '/', home) === posix.resolve(scene.home) ? [{ ...launch, ...found }] : [];
  });
}

function findLaunches(processes: readonly Process[], program: Program, now: number): Launch[] {
  const launches: Launch[] = [];
  for (const process of processes) {
    const args = argumentsTo(program, process.argv);
    if (!args) continue;
    const launcher = launches.find(
      (launch) => launch.chain.some(({ pid }) => pid === process.parentPid) && launch.args.join(' ') === args.join(' '),
    );
    if (!launcher) launches.push({ process, chain: [process], args });
    else if (launcher.process.pid === process.parentPid && !isFreshFork(process, launcher.process, now)) {
      launcher.chain.push(process);
      launcher.process = process;
    }
  }
  return launches;
}

/** Until it becomes the command that it will run, a child is a copy of its parent. */
function isFreshFork(child: Process, parent: Process, now: number): boolean {
  return now - child.startedAt < EXECS_WITHIN && child.argv.join(' ') === parent.argv.join(' ');
}
