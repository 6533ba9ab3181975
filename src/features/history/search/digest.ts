// Few transcripts hold a rare word, and decoding costs many times as much as looking at bytes. So the bytes are looked at
// first: by `grep` on a remote host, and here otherwise.
import type { OpenTranscript } from '../../../adapters/named-file.ts';
import type { BytePatterns, FileInfo, HostFilters } from '../../../machine/source/source.ts';
import { readBytes } from '../../../store/bytes.ts';
import { collectEvents, type Digester } from '../scan/digest.ts';
import { MatchCollector, type SearchMatch, type SearchQuery } from './matches.ts';
import { bytePatterns } from './words.ts';

/** A chunk this small stays in the processor's cache, and its string in V8's young generation. */
const CHUNK_BYTES = 96 * 1024;
/** A word can lie across two chunks. This is more than its longest spelling takes. */
const OVERLAP_BYTES = 2048;
const TRANSCRIPTS_PER_STEP = 200;

export function searchDigester(query: SearchQuery): Digester<SearchMatch[]> {
  const patterns = query.words.map(bytePatterns);
  const sought = patterns.filter((word) => word !== undefined);
  const regExps = sought.map((word) => word.map((pattern) => new RegExp(Buffer.from(pattern).toString('latin1'), 'i')));
  // A word of punctuation alone has no pattern, and might be in any output.
  const canFilter = !query.toolOutput || sought.length === patterns.length;

  return async (file) => {
    const { source, reader } = file.context;
    if (!source.filters && !(await mayHoldAll(file, regExps))) return undefined;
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

async function mayHoldAll(file: OpenTranscript, words: readonly RegExp[][]): Promise<boolean> {
  const files = plainFilesOf(file);
  let missing = words;
  for (const plain of missing.length > 0 ? (files ?? []) : []) {
    let before = '';
    for await (const chunk of readBytes({ source: file.context.source, readSize: CHUNK_BYTES }, plain)) {
      const text = chunk.toString('latin1');
      const seam = before && before.slice(-OVERLAP_BYTES) + text.slice(0, OVERLAP_BYTES);
      missing = missing.filter((word) => !word.some((pattern) => pattern.test(text) || pattern.test(seam)));
      if (missing.length === 0) return true;
      before = text;
    }
  }
  return !files || missing.length === 0;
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
