import { applyForAudit } from '../../session/fold.ts';
import type { Session } from '../../session/session.ts';
import { Unreadable } from '../../transcript/faults.ts';
import type { Split } from '../checkpoint-file.ts';
import { Checkpoints } from '../checkpoints.ts';
import type { NamedFile } from '../named-file.ts';
import { isSameFile, type Reading, readWhole, withCopied } from '../reading.ts';
import type { Copied } from '../transcript.ts';

export interface Digest extends Pick<Reading, 'firstRecord' | 'copied'> {
  session: Pick<Session, 'meta' | 'reads' | 'badLines' | 'warning' | 'lastEventAt'>;
}

const forSurveys: Split = (reading) => [
  { ...reading, state: undefined, session: { ...reading.session, openCalls: [], timeline: [] } },
  { state: reading.state, session: { openCalls: reading.session.openCalls } },
];

/** A survey's checkpoints hold no more than it needs, so they are kept apart from the dashboard's. */
export function surveyCheckpoints(cacheFolder: string | undefined, target = ''): Checkpoints | undefined {
  return cacheFolder === undefined ? undefined : new Checkpoints(cacheFolder, `survey of ${target}`, forSurveys);
}

/** What a survey keeps of one whole transcript, or why it cannot be read. */
export async function digest(
  file: NamedFile,
  checkpoints?: Checkpoints,
  change?: { copied: Copied | undefined },
): Promise<Digest | string> {
  const { transcript } = file;
  const library = { ...file.library, apply: applyForAudit };
  try {
    const earlier = checkpoints?.load(transcript.file, change === undefined ? 'brief' : 'whole');
    const isCurrent = earlier && isSameFile(earlier.file, transcript.file) && change === undefined;
    const start = change === undefined ? earlier : await withCopied(library, transcript, earlier, change.copied);
    const reading = await readWhole(library, transcript, start);
    if (!isCurrent) checkpoints?.save(reading);
    const { meta, reads, badLines, warning, lastEventAt } = reading.session;
    const { firstRecord } = reading;
    return { firstRecord, copied: reading.copied, session: { meta, reads, badLines, warning, lastEventAt } };
  } catch (error) {
    if (error instanceof Unreadable) return error.message;
    throw error;
  }
}
