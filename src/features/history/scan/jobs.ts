import { Unreadable } from '../../../store/store.ts';
import { auditDigester, type ReadsDigest } from '../audit/digest.ts';
import { searchDigester } from '../search/digest.ts';
import type { SearchMatch, SearchQuery } from '../search/matches.ts';
import { digestUsage, type UsageDigest } from '../usage/digest.ts';
import type { Digest, Digester } from './digest.ts';

export type ScanJob = { kind: 'audit' } | { kind: 'usage' } | ({ kind: 'search' } & SearchQuery);

/** What each job gives for one transcript. */
export interface JobResults {
  audit: ReadsDigest;
  usage: UsageDigest;
  search: SearchMatch[];
}

/** Plain data, so that each thread can make the same digester. */
export interface DigestOptions {
  job: ScanJob;
  cacheFolder: string | undefined;
  transportId: string | undefined;
  /** On the host's clock. */
  now: number;
}

/** A digest, why the transcript cannot be read, or `undefined` if there is nothing to report. */
export type DigestOutcome = Digest | string | undefined;

export function digesterFor(options: DigestOptions): (...args: Parameters<Digester>) => Promise<DigestOutcome> {
  const { job } = options;
  const digest: Digester =
    job.kind === 'search' ? searchDigester(job) : job.kind === 'usage' ? digestUsage : auditDigester(options);
  return (file, change) =>
    digest(file, change).catch((error: unknown) => {
      if (error instanceof Unreadable) return error.message;
      throw error;
    });
}
