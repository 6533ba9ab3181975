/** How long a command may run. */
export const COMMAND_SECONDS = 2;

/** Exit statuses, as a shell gives them. */
export const MISSING_PROGRAM = 127;
export const KILLED = 137;

/** Words as `sh` reads them back, with nothing expanded. */
export function quote(...words: readonly string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
}
