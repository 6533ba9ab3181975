import { randomBytes } from 'node:crypto';
import { spawnOn, type HostProcess } from '../../transports/spawn.ts';
import type { Transport } from '../../transports/transport.ts';
import { Unreachable, type Machine } from '../source.ts';
import { endFrame, FrameSplitter, type ReplyFrame } from './frames.ts';

/** Silence is counted in ticks, not by the clock, so that our own sleep or Ctrl-Z is not blamed on the host. */
const HEARTBEAT_MS = 1000;
const TICKS_BEFORE_PING = 3;
const TICKS_BEFORE_GIVING_UP = 13;

const MAX_REPLY_MB = 256;
const KEPT_STDERR_CHARS = 8192;

interface PendingRequest {
  sentAt: number;
  resolve: (frame: ReplyFrame) => void;
  reject: (failure: Unreachable) => void;
}

/** One connection to one `sh`, which answers requests in order. Once it has failed it stays failed. */
export class Link {
  failure: Unreachable | undefined;
  /** The quickest reply so far, in ms. */
  roundTrip = Infinity;

  readonly #child: HostProcess;
  readonly #secret = randomBytes(12).toString('hex');
  readonly #splitter = new FrameSplitter(this.#secret);
  readonly #waiting: PendingRequest[] = [];
  readonly #heartbeat = setInterval(() => this.#tick(), HEARTBEAT_MS);
  #unsent = '';
  #silentTicks = 0;
  #hasAnswered = false;
  #stderr = '';

  constructor(transport: Transport, env: Machine['env']) {
    this.#child = spawnOn(transport, ['sh'], env);
    const { process: child } = this.#child;
    const { program } = transport.description;
    child.on('error', (error) => this.close(new Unreachable('lost', `${program} could not be started`, error.message)));
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR_CHARS);
    });
    child.on('close', (status) => {
      const lines = this.#stderr.split(/[\r\n]+/).filter((line) => line.trim() !== '');
      // Once the shell has answered, whatever the login printed is beside the point.
      const wasLost = this.#hasAnswered || status === null;
      this.close(
        wasLost ? new Unreachable('lost', 'connection lost', lines.at(-1)) : transport.explainExit(status, lines),
      );
    });
    // The first reply takes in whatever the login printed.
    this.#runUnawaited('exec 2>/dev/null');
  }

  /** Runs a script. Requests made together leave together, and none waits for an earlier one's reply. */
  request(script: string): Promise<ReplyFrame> {
    if (this.failure) return Promise.reject(this.failure);
    if (this.#unsent === '') process.nextTick(() => this.#send());
    // In braces, a request that is cut short is a syntax error and not a different command.
    this.#unsent += `{ ${script}\n}; ${endFrame(this.#secret)}\n`;
    return new Promise((resolve, reject) => this.#waiting.push({ sentAt: performance.now(), resolve, reject }));
  }

  close(failure = new Unreachable('lost', 'connection closed')): void {
    if (this.failure) return;
    this.failure = failure;
    clearInterval(this.#heartbeat);
    this.#child.end();
    for (const request of this.#waiting.splice(0)) request.reject(failure);
  }

  #runUnawaited(script: string): void {
    this.request(script).catch(() => {});
  }

  #send(): void {
    this.#child.process.stdin.write(this.#unsent);
    this.#unsent = '';
  }

  #receive(chunk: Buffer): void {
    this.#silentTicks = 0;
    for (const frame of this.#splitter.push(chunk)) {
      if (!this.#hasAnswered) this.#stderr = '';
      this.#hasAnswered = true;
      const request = this.#waiting.shift();
      if (request) this.roundTrip = Math.min(this.roundTrip, performance.now() - request.sentAt);
      request?.resolve(frame);
    }
    if (this.#splitter.unfinishedBytes > MAX_REPLY_MB * 1024 * 1024) {
      this.close(new Unreachable('lost', `it sent a reply of over ${MAX_REPLY_MB} MB`));
    }
  }

  #tick(): void {
    this.#silentTicks += 1;
    if (this.#silentTicks >= TICKS_BEFORE_GIVING_UP) {
      this.close(new Unreachable('timeout', this.#hasAnswered ? 'it stopped answering' : 'connection timed out'));
    } else if (this.#silentTicks >= TICKS_BEFORE_PING && this.#waiting.length === 0) {
      this.#runUnawaited(':');
    }
  }
}
