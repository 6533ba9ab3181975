import { oneLine } from '../text/clean.ts';

export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 2,
  hostDown: 3,
  refused: 4,
  waiting: 10,
  error: 11,
  timedOut: 124,
} as const;

/** Ends the command with one line on stderr. Any other error does too, with status 1. */
export class Failure extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT.failed) {
    super(message);
    this.exitCode = exitCode;
  }
}

export function describeFailure(error: unknown): string {
  return `fleetwatch: ${oneLine(error instanceof Error ? error.message : String(error))}\n`;
}
