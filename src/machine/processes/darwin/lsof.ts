import { setTimeout as sleep } from 'node:timers/promises';
import type { Source } from '../../source/source.ts';
import { IN_PLAIN_LOCALE } from './ps.ts';

/** It looks up no host or port names, and prints fields for a program to read. It is always given pids. */
const LSOF = ['/usr/sbin/lsof', '-n', '-P', '-w', '-F', 'pfin'];
/** A one-shot command has only its first answers, so those get longer. Later ones can be shown when they come. */
const PATIENCE_MS = { atFirst: 1000, later: 200 };
const FIRST_SCAN_MS = 5000;
const RETRY_MS = 10_000;

export interface OpenFile {
  pid: number;
  fd: string;
  inode?: string;
  path?: string;
}

/** `lsof` can take seconds, and blocks on a stale share. So nobody waits long for it, and what comes late is announced. */
export class Lsof {
  readonly #source: Source;
  readonly #createdAt = performance.now();
  /** How many calls have outlasted their caller's patience and are still running. */
  #overdue = 0;
  #newsAt = Infinity;

  constructor(source: Source) {
    this.#source = source;
  }

  /** Whether an answer has come late since this was last asked, or a call that failed is worth making again. */
  takeNews(): boolean {
    const hasNews = performance.now() >= this.#newsAt;
    if (hasNews) this.#newsAt = Infinity;
    return hasNews;
  }

  /** Resolves once `onAnswer` has been called, or when that has taken too long. It is given nothing if `lsof` failed. */
  async ask(selection: readonly string[], onAnswer: (files: OpenFile[] | undefined) => void): Promise<void> {
    let phase = 'awaited' as 'awaited' | 'overdue' | 'answered';
    const answered = this.#source.runSlow([...IN_PLAIN_LOCALE, ...LSOF, ...selection]).then(({ status, stdout }) => {
      // It exits with 1 when something that was asked about is missing, and still prints the rest.
      const failed = status > 1;
      onAnswer(failed ? undefined : parseOpenFiles(stdout));
      if (failed || phase === 'overdue')
        this.#newsAt = Math.min(this.#newsAt, performance.now() + (failed ? RETRY_MS : 0));
      if (phase === 'overdue') this.#overdue--;
      phase = 'answered';
    });
    const patience = PATIENCE_MS[performance.now() - this.#createdAt < FIRST_SCAN_MS ? 'atFirst' : 'later'];
    // While one call is overdue, the next would only queue behind it.
    if (this.#overdue === 0) await Promise.race([answered, sleep(patience)]);
    if (phase !== 'awaited') return;
    phase = 'overdue';
    this.#overdue++;
  }
}

/** Each line is one field, named by its first letter. `p` opens a process, and `f` one of its files. */
function parseOpenFiles(output: string): OpenFile[] {
  const files: OpenFile[] = [];
  let pid = 0;
  for (const line of output.split('\n')) {
    const value = line.slice(1);
    const file = files.at(-1);
    if (line.startsWith('p')) pid = Number(value);
    else if (line.startsWith('f')) files.push({ pid, fd: value });
    else if (line.startsWith('i') && file) file.inode = value;
    else if (line.startsWith('n/') && file) file.path = value;
  }
  return files;
}
