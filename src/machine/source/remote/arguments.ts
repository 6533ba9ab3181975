import { randomBytes } from 'node:crypto';

/** Keeps a command line well inside every system's limit. */
const PATHS_PER_COMMAND = 200;

/** Starts each record in a reply. A file name may hold a line break, but it cannot know this. */
export const TAG = randomBytes(6).toString('hex');

/** Any other path names nothing there. An absolute one also cannot be taken for an option. */
export function isAbsolutePath(path: string): boolean {
  return path.startsWith('/') && !path.includes('\0');
}

/** The usable paths, each once, in groups that fit a command line. */
export function inGroups(paths: readonly string[]): string[][] {
  const usable = [...new Set(paths)].filter(isAbsolutePath);
  return Array.from({ length: Math.ceil(usable.length / PATHS_PER_COMMAND) }, (_, group) =>
    usable.slice(group * PATHS_PER_COMMAND, (group + 1) * PATHS_PER_COMMAND),
  );
}

/** A `stat` format as one record. The closing bar protects a name that ends in a line break from BSD's `stat`. */
export function record(format: string): string {
  return `${TAG}${format}|`;
}

export function records(body: Buffer): string[] {
  const [, ...tagged] = body.toString().split(TAG);
  return tagged.map((text) => text.slice(0, text.lastIndexOf('|')));
}
