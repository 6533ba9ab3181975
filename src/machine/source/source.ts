import type { FileChange, FileInfo, FileList } from './file-list.ts';

export type { FileChange, FileInfo };

/** All access to a machine goes through this. No path can block a call. They take batches, since on a remote host each is a round trip. */
export interface Source {
  /** Connects if need be. After an `Unreachable`, calling it again reconnects. */
  connect(): Promise<Machine>;
  /**
   * The regular files at any depth below each root, which may itself be one. A missing root gives `undefined`. Symlinks
   * are followed, but each folder is entered only once.
   */
  walk(
    roots: readonly string[],
    onUnreadable?: (folder: string, problem: string) => void,
  ): Promise<(FileInfo[] | undefined)[]>;
  /** The names directly inside each folder. A missing or unreadable folder gives `undefined`. */
  list(folders: readonly string[]): Promise<(string[] | undefined)[]>;
  /** Anything but a regular file gives `undefined`. */
  stat(paths: readonly string[]): Promise<(FileInfo | undefined)[]>;
  /** Each range's bytes, fewer only at the file's end, or why they cannot be read. */
  read(ranges: readonly ByteRange[]): Promise<(Buffer | Error)[]>;
  /** Where each symlink points. */
  readLinks(paths: readonly string[]): Promise<(string | undefined)[]>;
  /**
   * Runs short commands, with no shell reading their words. One that hangs is ended after two seconds. Each reads `input`,
   * which unlike an argument is hidden from `ps`. A command with input is taken to write, and is never run twice.
   */
  run(commands: readonly (readonly string[])[], input?: string): Promise<CommandResult[]>;
  /** Runs a command that may take up to twelve seconds, without holding up any other call. It never rejects. */
  runSlow(command: readonly string[]): Promise<CommandResult>;
  /** Whether each of the user's processes still exists. It starts no process. */
  areAlive(pids: readonly number[]): Promise<boolean[]>;
  /**
   * Keeps `list` current with the files at any depth below `roots`, and reports each change. The roots need not exist
   * yet. When only `list.unreadable` has changed, it reports an empty batch.
   */
  watch(roots: readonly string[], list: FileList, onChange: (changes: FileChange[]) => void, hints?: WatchHints): Watch;
  close(): void;
  /** Only where reading costs far more than looking, as over a link. */
  filters?: HostFilters;
}

/** Ways to look through files on their own host, so that only what matters is sent. Each may send more than it must. */
export interface HostFilters {
  /** The paths of those files in which no pattern matches. */
  filesLacking(files: readonly FileInfo[], patterns: BytePatterns): Promise<string[]>;
  /** As `read`, with the lines that the filter drops turned into blank ones, so that every offset holds. */
  read(range: ByteRange, filter: LineFilter): Promise<Buffer | Error>;
}

/** Alternatives that mean the same to JavaScript and to `grep -E`. They match UTF-8 bytes, and ASCII in either case. */
export type BytePatterns = readonly string[];

export interface LineFilter {
  /** Matches within the first 256 bytes of a line that is not needed. It must mean the same to `awk`. */
  drop: RegExp;
  /** A line that holds one of these is needed all the same. */
  unless?: BytePatterns;
}

export interface Machine {
  /** `uname -s` in lower case: `linux`, `darwin`. */
  platform: string;
  uid: number;
  home: string;
  env: Readonly<Record<string, string | undefined>>;
  /** How far its clock runs ahead of ours, in ms. Every time that a `Source` gives is on the machine's own clock. */
  clockOffset: number;
  /** The most bytes worth asking for in one read: a long one holds up the calls behind it. */
  readSize: number;
}

export interface ByteRange {
  path: string;
  offset: number;
  length: number;
  /** At least `length` bytes that the source may read into, for a caller that keeps none of them. */
  into?: Buffer;
}

/** How long a command may run. */
export const COMMAND_TIMEOUT_SECONDS = 2;
export const SLOW_COMMAND_TIMEOUT_SECONDS = 12;
/** Where tmux is on a Mac. Only an interactive login puts these on the PATH. */
export const MAC_PACKAGE_PATH = '/opt/homebrew/bin:/usr/local/bin:/opt/local/bin';
/** Exit statuses, as a shell gives them. */
export const CANNOT_RUN = 126;
export const MISSING_PROGRAM = 127;
export const KILLED = 137;

export interface CommandResult {
  status: number;
  stdout: string;
}

/** They only save work, and a watch may ignore them. */
export interface WatchHints {
  /** Where it must poll, it checks these most often, with the files that changed last. */
  inUse?: () => readonly string[];
  /** Asked at each write. If it gives a pattern, the report can wait for a `flush`, unless the new bytes match that. */
  mayWaitUnless?: (path: string) => RegExp | undefined;
}

export interface Watch {
  /** Reports the changes that were left waiting. */
  flush?(): Promise<void>;
  /** Why changes are found by polling, where notifications were expected. */
  readonly pollingBecause: string | undefined;
  stop(): void;
}

export type OutageCause =
  | 'timeout'
  | 'unknown-name'
  | 'refused'
  | 'key-refused'
  | 'host-key'
  | 'no-shell'
  | 'no-program'
  | 'not-allowed'
  | 'stopped'
  | 'lost';

/** The only error with which a `Source` call rejects. */
export class Unreachable extends Error {
  readonly reason: OutageCause;
  /** What the transport's own program said, if anything. */
  readonly detail: string;

  constructor(reason: OutageCause, message: string, detail = '') {
    super(message);
    this.reason = reason;
    this.detail = detail;
  }
}

const READ_ERRORS = new Map([
  ['ENOENT', 'no such file'],
  ['ENOTDIR', 'no such file'],
  ['ELOOP', 'no such file'],
  ['EACCES', 'permission denied'],
  ['EPERM', 'permission denied'],
  ['EISDIR', 'not a regular file'],
  ['ETIMEDOUT', 'its mount does not answer'],
  ['EMFILE', 'too many open files'],
]);

/** Why a file cannot be read, in the same words on every `Source`. */
export function readError(code = 'EIO'): Error {
  return Object.assign(new Error(READ_ERRORS.get(code) ?? `read failed (${code})`), { code });
}
