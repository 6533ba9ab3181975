import { randomBytes } from 'node:crypto';
import { quoteArgv } from '../../../shell/quote.ts';
import { log } from '../../log.ts';
import { spawnOn, type HostProcess } from '../../transports/spawn.ts';
import type { Transport } from '../../transports/transport.ts';
import { Unreachable, type Machine } from '../source.ts';
import { FrameSplitter, framingFunctions, type ReplyFrame } from './frames.ts';

/** Silence is counted in heartbeats, not by the clock, so that our own sleep or Ctrl-Z is not blamed on the host. */
const HEARTBEAT_MS = 1000;
const HEARTBEATS_BEFORE_PING = 3;
const HEARTBEATS_BEFORE_GIVING_UP = 13;

const MAX_TRIES = 25;
const MAX_REPLY_MB = 256;
const KEPT_STDERR_CHARS = 8192;

export interface LinkReply {
  body: Buffer;
  /** The exit status of the script's last command. */
  status: number;
}

interface PendingRequest {
  id: number;
  line: string;
  sentAt: number;
  tries: number;
  resolve: (reply: LinkReply) => void;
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
  readonly #heartbeat: NodeJS.Timeout;
  /** In the order in which they were last sent. */
  readonly #pending: PendingRequest[] = [];
  #stallTimer: NodeJS.Timeout | undefined;
  #lastId = 0;
  /** The variables in which the shell keeps replies that have since arrived whole. */
  #delivered = '';
  #unsent = framingFunctions(this.#secret);
  #isSendDue = false;
  #silentHeartbeats = 0;
  #hasAnswered = false;
  #stderr = '';

  /** With no transport, the shell is on this machine. */
  constructor(transport: Transport | undefined, env: Machine['env']) {
    this.#child = spawnOn(transport, ['sh'], env);
    this.#heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS);
    const { process: child } = this.#child;
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR_CHARS);
    });
    child.on('close', (status) => {
      const lines = this.#stderr.split(/[\r\n]+/).filter((line) => line.trim() !== '');
      // Once the shell has answered, whatever the login printed is beside the point.
      const cause = this.#hasAnswered || status === null ? undefined : transport?.explainExit(status, lines);
      this.close(cause ?? new Unreachable('lost', 'connection lost', lines.at(-1)));
    });
    this.#greet();
  }

  /** Runs a script that leaves its reply in `$fw_out`, exactly once. No request waits for an earlier one's reply. */
  request(script: string): Promise<LinkReply> {
    return this.#enqueue('fw_text', script);
  }

  /** Gives all that a script prints. It runs in a subshell, and may run more than once. */
  async requestBytes(script: string): Promise<Buffer> {
    return (await this.#enqueue('fw_bytes', script)).body;
  }

  /** Calls `listener` whenever a request has waited so long with nothing arriving. */
  onStall(ms: number, listener: () => void): void {
    this.#stallTimer = setTimeout(() => this.#pending.length > 0 && !this.failure && listener(), ms);
  }

  close(failure = new Unreachable('lost', 'connection closed')): void {
    if (this.failure) return;
    this.failure = failure;
    clearInterval(this.#heartbeat);
    clearTimeout(this.#stallTimer);
    this.#child.end();
    for (const request of this.#pending.splice(0)) request.reject(failure);
  }

  /**
   * An rc file may read our input, so until the shell has answered it is sent only a line that can be lost. The answer's
   * status is 0 if the shell writes to a terminal, which would echo our requests and change the line ends in its replies.
   */
  #greet(): void {
    this.#child.process.stdin.write(`[ -t 1 ]; printf '${this.#secret}%s' ">0,$?,0;"\n`);
  }

  #enqueue(form: 'fw_text' | 'fw_bytes', script: string): Promise<LinkReply> {
    if (this.failure) return Promise.reject(this.failure);
    if (this.#pending.length === 0) this.#stallTimer?.refresh();
    const id = ++this.#lastId;
    // In quotes, a request that is cut short is a syntax error and not a different command.
    const line = `${form} ${id} ${quoteArgv([`${script} `])}\n`;
    return new Promise((resolve, reject) => this.#send({ id, line, sentAt: 0, tries: 0, resolve, reject }));
  }

  #send(request: PendingRequest): void {
    this.#pending.push({ ...request, sentAt: performance.now(), tries: request.tries + 1 });
    this.#unsent += request.line;
    if (this.#isSendDue || !this.#hasAnswered) return;
    this.#isSendDue = true;
    // Requests made together leave together.
    process.nextTick(() => this.#flush());
  }

  #flush(): void {
    this.#child.process.stdin.write((this.#delivered && `unset${this.#delivered}\n`) + this.#unsent);
    [this.#delivered, this.#unsent, this.#isSendDue] = ['', '', false];
  }

  #receive(chunk: Buffer): void {
    const frames = this.#splitter.push(chunk);
    // What comes between replies is no sign that the shell is alive.
    if (frames.length > 0 || this.#splitter.openBytes > 0) {
      this.#silentHeartbeats = 0;
      this.#stallTimer?.refresh();
    }
    for (const frame of frames) this.#settle(frame);
    if (this.#splitter.openBytes > MAX_REPLY_MB * 1024 * 1024) {
      this.close(new Unreachable('lost', `it sent a reply of over ${MAX_REPLY_MB} MB`));
    }
  }

  #settle({ id, body, status }: ReplyFrame): void {
    if (!this.#hasAnswered) {
      if (status === 0) return this.close(new Unreachable('no-shell', 'its command opens a terminal: leave out -t'));
      [this.#hasAnswered, this.#stderr] = [true, ''];
      this.#flush();
    }
    // Replies come in order, so any request before this one has lost its own.
    for (const request of this.#pending.splice(0, this.#pending.findIndex((each) => each.id === id) + 1)) {
      if (request.id === id && body) {
        this.roundTrip = Math.min(this.roundTrip, performance.now() - request.sentAt);
        this.#delivered += ` fw_${id}`;
        request.resolve({ body, status });
      } else {
        log('a reply was spoiled', { request: request.id, tries: request.tries });
        if (request.tries >= MAX_TRIES)
          this.close(new Unreachable('lost', 'something that its login started keeps printing'));
        if (this.failure) request.reject(this.failure);
        else this.#send(request);
      }
    }
  }

  #beat(): void {
    this.#silentHeartbeats += 1;
    if (this.#silentHeartbeats >= HEARTBEATS_BEFORE_GIVING_UP) {
      this.close(new Unreachable('timeout', this.#hasAnswered ? 'it stopped answering' : 'connection timed out'));
    } else if (!this.#hasAnswered) {
      this.#greet();
    } else if (this.#silentHeartbeats >= (this.#pending.length > 0 ? 2 : HEARTBEATS_BEFORE_PING)) {
      // Its reply also shows up a last reply whose closing marker was spoiled.
      this.request(':').catch(() => {});
    }
  }
}
