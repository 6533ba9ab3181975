import { applyForAudit } from '../../../session/fold.ts';
import type { Hotspot } from '../../../session/reads/hotspots.ts';
import type { ReadLedger } from '../../../session/reads/ledger.ts';
import { partsRead } from '../../../session/reads/slices.ts';
import { Checkpoints } from '../../../session/transcript/checkpoints.ts';
import { foldWhole, foldWithoutCopied } from '../../../session/transcript/folded.ts';
import { Cache } from '../../../store/cache.ts';
import { type Digester, digestOf } from '../scan/digest.ts';

const PARTS_A_FILE = 3;
/** A smaller file that has been left alone for longer gets no checkpoint: it will hardly grow, and is soon read again. */
const WORTH_A_CHECKPOINT = { bytes: 2 ** 20, ageMs: 7 * 86_400_000 };

/** A tuple, since a scan holds hundreds of thousands. */
export type FileDigest = [path: string, reads: number, repeated?: Repeated];

interface Repeated {
  count: number;
  bytes: number;
  /** The parts that were read most. */
  parts: [label: string, reads: number][];
}

export type ReadsDigest = Pick<ReadLedger, 'calls' | 'causes' | 'readCalls' | 'unclear'> & { files: FileDigest[] };

export function auditDigester(options: {
  cacheFolder?: string;
  transportId?: string;
  now: number;
}): Digester<ReadsDigest> {
  const { cacheFolder, transportId = '', now } = options;
  // An audit folds less than the dashboard does, so its checkpoints are kept apart.
  const auditCheckpoints =
    cacheFolder === undefined ? undefined : new Checkpoints(new Cache(cacheFolder), `audit of ${transportId}`);
  return async ({ transcript, context: whole }, change) => {
    const { size, modifiedAt } = transcript.file;
    const isWorthIt = size >= WORTH_A_CHECKPOINT.bytes || now - modifiedAt <= WORTH_A_CHECKPOINT.ageMs;
    const checkpoints = isWorthIt ? auditCheckpoints : undefined;
    const context = { ...whole, apply: applyForAudit, isFinal: !checkpoints };
    const earlier = checkpoints?.load(transcript);
    const folded = await (change
      ? foldWithoutCopied(context, transcript, earlier, change.copied)
      : foldWhole(context, transcript, earlier));
    checkpoints?.save(transcript, folded);
    const { calls, causes, readCalls, unclear, files } = folded.session.reads;
    return digestOf(folded, folded.session, { calls, causes, readCalls, unclear, files: files.map(digestOfFile) });
  };
}

function digestOfFile(file: Hotspot): FileDigest {
  if (file.repeats === 0) return [file.path, file.reads];
  const hottest = partsRead(file).sort((a, b) => b.reads - a.reads);
  const parts = hottest.slice(0, PARTS_A_FILE).map(({ label, reads }): [string, number] => [label, reads]);
  return [file.path, file.reads, { count: file.repeats, bytes: file.repeatBytes, parts }];
}
