import { HOTSPOTS_IN_A_ROW } from '../reads/hotspots.ts';
import type { Session } from '../session.ts';
import type { FileInfo } from '../../machine/source/source.ts';
import type { Cache } from '../../store/cache.ts';
import { isSameFile, type Reading } from './folded.ts';

/** What only a drill-in, or more folding, needs. */
type Bulk = Pick<Session, 'timeline' | 'changedFiles'> & { otherFiles: Session['reads']['files'] };

/** Readings kept between runs. Each is a line with all that a row needs, and a line with the bulk. */
export class Checkpoints {
  readonly #cache: Cache;
  readonly #shelf: string;

  /** `shelf` keeps apart the checkpoints of one path: each host's, say. */
  constructor(cache: Cache, shelf: string) {
    this.#cache = cache;
    this.#shelf = shelf;
  }

  /** A `brief` one lacks its bulk if the file has not changed since, as nothing will then be folded or saved. */
  load(file: FileInfo, form: 'whole' | 'brief' = 'whole'): Reading | undefined {
    const bytes = this.#cache.read(this.#keyOf(file));
    if (!bytes) return undefined;
    const lineEnd = bytes.indexOf('\n');
    const reading = JSON.parse(bytes.toString('utf8', 0, lineEnd)) as Reading;
    if (form === 'brief' && isSameFile(reading.file, file)) return reading;
    const { otherFiles, ...rest } = JSON.parse(bytes.toString('utf8', lineEnd)) as Bulk;
    Object.assign(reading.session, rest).reads.files.push(...otherFiles);
    return reading;
  }

  save(reading: Reading): void {
    // The missing past may turn up.
    if (reading.lacksBase) return;
    const { timeline, changedFiles, reads } = reading.session;
    const hottest = { ...reads, files: reads.files.slice(0, HOTSPOTS_IN_A_ROW) };
    const brief = { ...reading, session: { ...reading.session, timeline: [], changedFiles: {}, reads: hottest } };
    const bulk: Bulk = { timeline, changedFiles, otherFiles: reads.files.slice(HOTSPOTS_IN_A_ROW) };
    this.#cache.write(this.#keyOf(reading.file), `${JSON.stringify(brief)}\n${JSON.stringify(bulk)}`);
  }

  #keyOf({ path }: FileInfo): string {
    return `${this.#shelf}\n${path}`;
  }
}
