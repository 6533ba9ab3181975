import { closeSync, constants, openSync, readSync } from 'node:fs';

/** A link could lead to a mount that stalls, and opening a FIFO would wait for a writer. */
const PLAIN_FILE = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY;
/** A word may be cut in two by the end of a write. */
const OVERLAP_BYTES = 64;

const scratch = Buffer.allocUnsafeSlow(64 * 1024);

/** The files whose latest writes have yet to be reported. Matching their bytes costs a small part of what that would. */
export class DeferredWrites {
  readonly #files = new Map<string, { descriptor: number; offset: number }>();

  /** Takes the file, unless what was appended to it matches `urgent`, is long, or cannot be read. */
  defer(path: string, urgent: RegExp, reportedSize: () => number): boolean {
    try {
      const file = this.#files.get(path) ?? {
        descriptor: openSync(path, PLAIN_FILE),
        offset: Math.max(0, reportedSize() - OVERLAP_BYTES),
      };
      this.#files.set(path, file);
      const count = readSync(file.descriptor, scratch, 0, scratch.length, file.offset);
      const mayWait = count < scratch.length && !urgent.test(scratch.toString('latin1', 0, count));
      file.offset += mayWait ? Math.max(0, count - OVERLAP_BYTES) : count;
      return mayWait;
    } catch {
      return false;
    }
  }

  /** Gives up all the files, and returns their paths. */
  release(): string[] {
    const paths = [...this.#files.keys()];
    for (const { descriptor } of this.#files.values()) closeSync(descriptor);
    this.#files.clear();
    return paths;
  }
}
