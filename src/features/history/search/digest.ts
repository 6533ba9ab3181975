// Few transcripts hold a rare word, and decoding costs many times as much as looking at bytes. So the bytes are looked at
// first: by `grep` on a remote host, and here otherwise.
import type { OpenTranscript } from '../../../adapters/named-file.ts';
import type { BytePatterns, FileInfo, HostFilters } from '../../../machine/source/source.ts';
import { collectEvents, type Digester } from '../scan/digest.ts';
import { MatchCollector, type SearchMatch, type SearchQuery } from './matches.ts';
import { bytePatterns } from './words.ts';

/** A string this small stays in V8's young generation, where it costs next to nothing to free. */
const TEXT_BYTES = 96 * 1024;
const READ_BYTES = 4 * TEXT_BYTES;
/** A word can lie across two strings. This is more than its longest spelling takes. */
const OVERLAP_BYTES = 2048;
const TRANSCRIPTS_PER_STEP = 200;

export function searchDigester(query: SearchQuery): Digester<SearchMatch[]> {
  const patterns = query.words.map(bytePatterns);
  const sought = patterns.filter((word) => word !== undefined);
  const regExps = sought.map((word) => word.map((pattern) => new RegExp(Buffer.from(pattern).toString('latin1'), 'i')));
  // A word of punctuation alone has no pattern, and might be in any output.
  const canFilter = !query.toolOutput || sought.length === patterns.length;
  // A host without filters is read one file at a time, so one buffer serves all.
  const into = Buffer.allocUnsafe(READ_BYTES + OVERLAP_BYTES);

  return async (file) => {
    const { source, reader } = file.context;
    if (!source.filters && !(await mayHoldAll(file, regExps, into))) return undefined;
    const drop = canFilter ? reader.linesWithoutWords : undefined;
    const filter = drop && { drop, unless: query.toolOutput ? sought.flat() : undefined };
    const digest = await collectEvents(file, new MatchCollector(query), { filter });
    // With no first record, it is not held back until the end to be compared with its copies.
    return digest.result.length > 0 || digest.session.warning ? { ...digest, firstRecord: undefined } : undefined;
  };
}

function plainFilesOf({ context, transcript }: OpenTranscript): readonly FileInfo[] | undefined {
  return context.store.plainFiles?.(transcript);
}

async function mayHoldAll(file: OpenTranscript, words: readonly RegExp[][], into: Buffer): Promise<boolean> {
  const files = plainFilesOf(file);
  let missing = words;
  for (const { path, size } of files ?? [])
    for (let offset = 0; offset < size && missing.length > 0; offset += READ_BYTES) {
      const [bytes] = await file.context.source.read([{ path, offset, length: into.length, into }]);
      // Decoding it meets the same fault, and reports it.
      if (!Buffer.isBuffer(bytes)) return true;
      missing = missingFrom(bytes, missing);
    }
  return !files || missing.length === 0;
}

function missingFrom(bytes: Buffer, words: readonly RegExp[][]): readonly RegExp[][] {
  let missing = words;
  for (let start = 0; start < Math.min(bytes.length, READ_BYTES); start += TEXT_BYTES) {
    const text = bytes.toString('latin1', start, start + TEXT_BYTES + OVERLAP_BYTES);
    missing = missing.filter((word) => !word.some((pattern) => pattern.test(text)));
  }
  return missing;
}

/** Those transcripts of a remote host that may hold every word. `onRuledOut` hears of the others, for a progress bar. */
export async function grepOnHost(
  transcripts: readonly OpenTranscript[],
  { words }: SearchQuery,
  filters: HostFilters,
  onRuledOut: (transcript: OpenTranscript) => void,
): Promise<OpenTranscript[]> {
  // The longest word is likely the rarest, and leaves the fewest files for the others.
  const patterns = words.toSorted((a, b) => b.length - a.length).map(bytePatterns);

  async function holding(candidates: readonly OpenTranscript[], word: BytePatterns): Promise<OpenTranscript[]> {
    const lacking = new Set(
      await filters.filesLacking(
        candidates.flatMap((file) => plainFilesOf(file) ?? []),
        word,
      ),
    );
    return candidates.filter((file) => {
      const isRuledOut = plainFilesOf(file)?.every(({ path }) => lacking.has(path));
      if (isRuledOut) onRuledOut(file);
      return !isRuledOut;
    });
  }

  const steps = Array.from({ length: Math.ceil(transcripts.length / TRANSCRIPTS_PER_STEP) }, async (_, step) => {
    let candidates = transcripts.slice(step * TRANSCRIPTS_PER_STEP, (step + 1) * TRANSCRIPTS_PER_STEP);
    for (const word of patterns) if (word) candidates = await holding(candidates, word);
    return candidates;
  });
  return (await Promise.all(steps)).flat();
}
