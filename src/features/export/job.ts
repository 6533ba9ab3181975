import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough, type Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { signalGroup, statusOfSignal } from '../../machine/signals.ts';

const POLL_MS = 50;
/** How many polls a group gets to end by itself, and how many the job's output gets to close once the job has gone. */
const POLLS_TO_END = 40;
const POLLS_TO_CLOSE = 10;

export interface Job {
  /** Its standard output. It ends even if something that the job left running holds the pipe open. */
  output: Readable;
  /** As a shell reports it: 128 and more for a signal. */
  status: Promise<number>;
  /** Signals the whole process group, and kills what is left of it after two seconds. */
  end(signal: NodeJS.Signals): Promise<void>;
  kill: () => void;
}

/** Starts a program with no shell, as the leader of a process group. Rejects if it cannot be started. */
export async function startJob([program = '', ...args]: readonly string[], env: NodeJS.ProcessEnv): Promise<Job> {
  const child = spawn(program, args, { env, detached: true, stdio: ['inherit', 'pipe', 'inherit'] });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, 'error'))[0];

  const output = child.stdout.pipe(new PassThrough());
  const status = new Promise<number>((resolve) => {
    child.once('exit', (code, signal) => resolve(signal ? statusOfSignal(signal) : (code ?? 1)));
  });

  async function closeOutput(): Promise<void> {
    // Time spent waiting for our own reader does not count.
    for (let polls = 0; polls < POLLS_TO_CLOSE && !output.writableEnded; polls += output.writableNeedDrain ? 0 : 1) {
      await sleep(POLL_MS);
    }
    child.stdout.unpipe().destroy();
    if (!output.writableEnded) output.end();
  }
  void status.then(closeOutput);

  return {
    output,
    status,
    async end(signal) {
      let isAlive = signalGroup(pid, signal);
      for (let polls = 0; isAlive && polls < POLLS_TO_END; polls++) {
        await sleep(POLL_MS);
        isAlive = signalGroup(pid, 0);
      }
      if (isAlive) signalGroup(pid, 'SIGKILL');
    },
    kill: () => void signalGroup(pid, 'SIGKILL'),
  };
}
