import type { Action } from '../events.ts';
import { classifyOpenAction } from './action.ts';
import { causeOf, isRepeat } from './cause.ts';
import { timesFailed } from './failures.ts';
import type { FileReads } from './files.ts';
import type { ReadLedger } from './ledger.ts';
import { total, type Tally } from './tally.ts';

export type Hotspot = Readonly<FileReads>;

export interface ReadSummary {
  files: number;
  reads: Tally;
  /** Reads of lines that had been read before. `tokens` is estimated from their bytes. */
  repeats: Tally & { tokens: number };
  /** The latest compaction, and how many of the repeats came after it. */
  compaction?: { at?: number; repeats: number };
}

export const BYTES_PER_TOKEN = 4;
export const HOTSPOTS_IN_A_ROW = 20;

/** Ordinary sessions stay below this: see docs/audit.md. */
const REPETITION_THRESHOLD = 5;

/** Most read first, then by path. It is the ledger's own list, so it costs nothing, and changes with the ledger. */
export function hotspots(ledger: ReadLedger): readonly Hotspot[] {
  return ledger.files;
}

export function summariseReads({ files, causes, compaction }: ReadLedger): ReadSummary {
  return { files: files.length, reads: total(Object.values(causes)), repeats: waste(causes), compaction };
}

export function waste(causes: ReadLedger['causes']): ReadSummary['repeats'] {
  const repeats = total([causes.repeat_after_compaction, causes.repeat_in_context]);
  return { ...repeats, tokens: Math.round(repeats.bytes / BYTES_PER_TOKEN) };
}

/**
 * How many times the session has read the same lines, or run the same failing command, with no edit between. It counts
 * for the open call `action`, or else for the latest finished call, and is `undefined` below the threshold.
 */
export function repetition(
  ledger: ReadLedger,
  action: Action | undefined,
  cwd: string | undefined,
): number | undefined {
  const times = action ? timesBefore(ledger, action, cwd) + 1 : ledger.streak;
  return times >= REPETITION_THRESHOLD ? times : undefined;
}

function timesBefore(ledger: ReadLedger, action: Action, cwd: string | undefined): number {
  const { effects, edits } = classifyOpenAction(action, cwd);
  if (edits) return 0;
  let times = action.type === 'shell' ? timesFailed(ledger.failures, action, cwd) : 0;
  for (const effect of effects) {
    if (effect.kind !== 'read') continue;
    const file = ledger.files.find(({ path }) => path === effect.path);
    if (file && file.readStep > ledger.editStep && isRepeat(causeOf(file, effect.extent, 0))) {
      times = Math.max(times, file.streak);
    }
  }
  return times;
}
