import type { Extent } from '../../shell/command.ts';
import type { FileReads } from './files.ts';
import { wasRead } from './slices.ts';

export const CAUSES = ['first_read', 'new_lines', 'changed', 'repeat_after_compaction', 'repeat_in_context'] as const;

/** Why a file was read. */
export type Cause = (typeof CAUSES)[number];

export function isRepeat(cause: Cause): boolean {
  return cause === 'repeat_after_compaction' || cause === 'repeat_in_context';
}

/** A read is a repeat only if every line of it was read before. `bytes` is its size, where that is known yet. */
export function causeOf(file: FileReads, extent: Extent, compactionStep: number, bytes?: number): Cause {
  if (file.reads === 0) return 'first_read';
  if (file.changeStep > file.readStep) return 'changed';
  if (!wasRead(file, extent, 0, bytes)) return 'new_lines';
  if (!wasRead(file, extent, file.changeStep)) return 'changed';
  const inContext = wasRead(file, extent, Math.max(file.changeStep, compactionStep));
  return inContext ? 'repeat_in_context' : 'repeat_after_compaction';
}
