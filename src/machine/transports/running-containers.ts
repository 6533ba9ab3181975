import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Unreachable, type Machine } from '../source/source.ts';
import { containerTransport, explainExit } from './container.ts';
import { spawnOn, type HostProcess } from './spawn.ts';

const ANSWER_TIMEOUT_MS = 10_000;
/** One with no `sh` never will have, but one that was paused may be resumed. */
const RETRY_MS = 60_000;

type ContainerState = HostProcess | 'has-agent' | number;

/**
 * Tells which of one engine's running containers have an agent. Each of the others keeps one waiting `sh`, which is asked
 * again at no cost to the engine, since a person may start an agent there at any time.
 */
export class RunningContainers {
  readonly #program: 'docker' | 'podman';
  readonly #env: Machine['env'];
  readonly #test: string;
  /** By name: its waiting shell, or that it has an agent, or when to try again one that could not be entered. */
  readonly #containers = new Map<string, ContainerState>();
  #isClosed = false;

  /** `test` is a shell command that succeeds in a container that has an agent. */
  constructor(program: 'docker' | 'podman', env: Machine['env'], test: string) {
    this.#program = program;
    this.#env = env;
    this.#test = test;
  }

  /** Their names. Rejects with `Unreachable` if the engine cannot be asked. */
  async withAgents(): Promise<string[]> {
    const names = await this.#list();
    for (const name of this.#containers.keys()) if (!names.includes(name)) this.#set(name, undefined);
    if (!this.#isClosed) await Promise.all(names.map((name) => this.#ask(name)));
    return names.filter((name) => this.#containers.get(name) === 'has-agent');
  }

  /** The next `withAgents` enters those containers again. */
  endShells(): void {
    for (const [name, state] of this.#containers) if (typeof state === 'object') this.#set(name, undefined);
  }

  close(): void {
    this.#isClosed = true;
    this.endShells();
  }

  async #list(): Promise<string[]> {
    const child = spawnOn(undefined, [this.#program, 'ps', '--format', '{{.Names}}'], this.#env);
    const { stdout, stderr } = child.process;
    try {
      const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
      const [output, errors, [status]] = await Promise.all([
        text(stdout),
        text(stderr),
        once(child.process, 'exit', { signal }) as Promise<unknown[]>,
      ]).catch(() => {
        throw new Unreachable('timeout', `${this.#program} does not answer`);
      });
      if (status !== 0) throw explainExit(this.#program, Number(status), errors.split('\n').filter(Boolean));
      // A linked container has further names, after a comma.
      return output
        .split('\n')
        .flatMap((line) => /^\w[\w.-]*/.exec(line)?.[0] ?? [])
        .sort();
    } finally {
      child.end();
    }
  }

  async #ask(name: string): Promise<void> {
    const state = this.#containers.get(name) ?? 0;
    if (state === 'has-agent' || (typeof state === 'number' && performance.now() < state)) return;
    const { process: shell } = typeof state === 'number' ? this.#enter(name) : state;
    shell.stdin.write(`{ ${this.#test}; } 2>/dev/null; echo "agent=$?"\n`);
    const settled = new AbortController();
    const { signal } = settled;
    const answer: unknown = await Promise.race([
      once(shell.stdout, 'data', { signal }),
      once(shell, 'close', { signal }),
      sleep(ANSWER_TIMEOUT_MS, undefined, { signal }),
    ]).finally(() => settled.abort());
    if (String(answer).includes('agent=0')) this.#set(name, 'has-agent');
  }

  #enter(name: string): HostProcess {
    const shell = spawnOn(containerTransport(this.#program, name), ['sh'], this.#env);
    this.#containers.set(name, shell);
    let hasAnswered = false;
    shell.process.stdout.on('data', (bytes: Buffer) => (hasAnswered ||= bytes.includes('agent=')));
    shell.process.stderr.resume();
    shell.process.on('close', () => {
      // One that did answer has only been restarted, and is entered again.
      if (this.#containers.get(name) === shell) this.#set(name, hasAnswered ? undefined : performance.now() + RETRY_MS);
    });
    return shell;
  }

  #set(name: string, state: ContainerState | undefined): void {
    const before = this.#containers.get(name);
    if (state) this.#containers.set(name, state);
    else this.#containers.delete(name);
    if (typeof before === 'object') before.end();
  }
}
