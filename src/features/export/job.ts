import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough, type Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { resolve } from 'node:path';
import { signalGroup, statusOfSignal } from '../../machine/signals.ts';
import type { Meta } from '../../session/events.ts';
import { splitArguments, valuesOf } from '../../shell/words.ts';

const POLL_MS = 50;
/** How many polls a group gets to end by itself, and how many the job's output gets to close once the job has gone. */
const POLLS_TO_END = 40;
const POLLS_TO_CLOSE = 10;

export interface HeadlessJob {
  /** Its standard output. It ends even if something that the job left running holds the pipe open. */
  output: Readable;
  /** As a shell reports it: 128 and more for a signal. */
  status: Promise<number>;
  /** Signals the whole process group, and kills what is left of it after two seconds. */
  end(signal: NodeJS.Signals): Promise<void>;
  kill: () => void;
}

/** Starts a program with no shell, as the leader of a process group. Rejects if it cannot be started. */
export async function startJob(
  [program = '', ...args]: readonly string[],
  env: NodeJS.ProcessEnv,
): Promise<HeadlessJob> {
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

/** A headless stream may name neither its folder nor its model, and a cost needs the model. The job's flags may. */
export function factsInArgv(argv: readonly string[]): Meta {
  const words = argv.slice(1).map((text) => ({ text, known: true }));
  const args = splitArguments(words, ['m', 'model', 'C', 'cd', 'c']);
  return {
    cwd: resolve(valuesOf(args, 'C', 'cd').at(-1)?.text ?? ''),
    model: valuesOf(args, 'm', 'model').at(-1)?.text,
  };
}

const LF = 0x0a;
const OPENS_RECORD = /^\s*\{/;

/** Times a job's output. Time that our own reader takes is not the job's silence. */
export class SilenceTimer {
  longest = 0;
  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  async *watch(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let since = this.#now();
    for await (const chunk of chunks) {
      this.longest = Math.max(this.longest, this.#now() - since);
      yield chunk;
      since = this.#now();
    }
    this.longest = Math.max(this.longest, this.#now() - since);
  }
}

/** Passes on the lines that open like a JSON record. The rest, which would be lost, go to `onOtherLine`. */
export async function* onlyRecords(
  chunks: AsyncIterable<Buffer>,
  onOtherLine: (text: Buffer) => void,
): AsyncGenerator<Buffer> {
  let isRecord: boolean | undefined;
  for await (const chunk of chunks) {
    const records: Buffer[] = [];
    for (let from = 0; from < chunk.length;) {
      const to = chunk.indexOf(LF, from) + 1 || chunk.length;
      const piece = chunk.subarray(from, to);
      isRecord ??= OPENS_RECORD.test(piece.toString('utf8', 0, 64));
      if (isRecord) records.push(piece);
      else onOtherLine(piece);
      if (piece.at(-1) === LF) isRecord = undefined;
      from = to;
    }
    if (records.length > 0) yield Buffer.concat(records);
  }
}
