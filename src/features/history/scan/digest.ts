import type { Hotspot } from '../../../session/reads/hotspots.ts';
import type { ReadLedger } from '../../../session/reads/ledger.ts';
import { partsRead } from '../../../session/reads/slices.ts';
import type { Session } from '../../../session/session.ts';
import type { FoldedTranscript } from '../../../session/transcript/folded.ts';

const PARTS_A_FILE = 3;

/** A tuple, since a scan holds hundreds of thousands. */
export type FileDigest = [path: string, reads: number, repeated?: Repeated];

interface Repeated {
  count: number;
  bytes: number;
  /** The parts that were read most. */
  parts: [label: string, reads: number][];
}

/** What a scan keeps of one folded transcript. */
export interface Digest extends Pick<FoldedTranscript, 'firstRecord' | 'copied' | 'lacksBase'> {
  session: Pick<Session, 'meta' | 'badLines' | 'warning' | 'lastEventAt'> & {
    reads: Pick<ReadLedger, 'calls' | 'causes' | 'readCalls' | 'unclear'> & { files: FileDigest[] };
  };
}

export function digestOf({ firstRecord, copied, lacksBase, session }: FoldedTranscript): Digest {
  const { id, cwd, parent, forkedFrom } = session.meta;
  const { badLines, warning, lastEventAt } = session;
  const { calls, causes, readCalls, unclear, files } = session.reads;
  const reads = { calls, causes, readCalls, unclear, files: files.map(digestOfFile) };
  const meta = { id, cwd, parent, forkedFrom };
  return { firstRecord, copied, lacksBase, session: { meta, badLines, warning, lastEventAt, reads } };
}

function digestOfFile(file: Hotspot): FileDigest {
  if (file.repeats === 0) return [file.path, file.reads];
  const hottest = partsRead(file).sort((a, b) => b.reads - a.reads);
  const parts = hottest.slice(0, PARTS_A_FILE).map(({ label, reads }): [string, number] => [label, reads]);
  return [file.path, file.reads, { count: file.repeats, bytes: file.repeatBytes, parts }];
}
