import './polyfills.ts';
import { closeSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { logError, openLog } from '../machine/log.ts';
import { describeFailure, EXIT, Failure } from './failure.ts';
import { runProgram } from './program.ts';

/** launch.ts passes this to the bundle. */
declare const keepCode: () => void;

const { stdout, stderr } = process;

function fail(error: unknown): number {
  logError('command failed', error);
  stderr.write(describeFailure(error));
  return error instanceof Failure ? error.exitCode : EXIT.failed;
}

function flushed(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => stream.write('', resolve));
}

/** Once a signal has asked us to end, a reader that has stalled gets this long to take what is left. */
const FLUSH_AFTER_SIGNAL_MS = 1000;
let signalled: Promise<NodeJS.Signals> | undefined;

function interrupted(): Promise<NodeJS.Signals> {
  return (signalled = new Promise((resolve) => {
    const onFirst = (signal: NodeJS.Signals): void => {
      resolve(signal);
      // Not at once: `signal-exit` hears the same signal, and kills the process if it finds no other listener.
      process.nextTick(() => process.off(signal, onFirst));
    };
    for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, onFirst);
    // A second interrupt is a person insisting, but one hang-up can be signalled twice.
    process.on('SIGHUP', resolve);
  }));
}

stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader that has had enough (`| head`) or a terminal that has hung up is no failure.
  if (error.code === 'EPIPE' || (error.code === 'EIO' && stdout.isTTY)) process.exit(EXIT.ok);
  process.exit(fail(new Failure(`cannot write the output: ${error.message}`)));
});
stderr.on('error', () => {});
// Node aborts if it exits with a terminal open that has hung up.
const terminals = [0, 1, 2].filter(isatty);
process.on('exit', () => terminals.filter((fd) => !isatty(fd)).forEach((fd) => closeSync(fd)));
process.on('uncaughtException', (error) => {
  // The message is printed last, once the exit handlers have left the alternate screen.
  process.exitCode = EXIT.failed;
  process.on('exit', () => fail(error));
  process.exit();
});

async function main(): Promise<void> {
  // A log that cannot be opened is reported by the handler of uncaught exceptions.
  if (process.env.FLEETWATCH_LOG) openLog(process.env.FLEETWATCH_LOG);
  const exitCode = await runProgram(process.argv.slice(2), {
    // Opening stdin costs time that most commands need not spend.
    get stdin() {
      return process.stdin;
    },
    stdout,
    stderr,
    env: process.env,
    home: homedir(),
    now: Date.now,
    workerScript: join(dirname(__filename), 'worker.js'),
    interrupted,
  }).catch(fail);

  const givenUp = signalled?.then(() => sleep(FLUSH_AFTER_SIGNAL_MS)) ?? new Promise(() => {});
  await Promise.race([Promise.all([flushed(stdout), flushed(stderr)]), givenUp]);
  keepCode();
  process.exit(exitCode);
}

void main();
