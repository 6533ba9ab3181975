// A transcript that is one JSON document, which its agent rewrites whole at every change.
import { collect, readBytes } from './bytes.ts';
import type { Json } from './json.ts';
import { parseLine } from './jsonl.ts';
import { MAX_LINE_BYTES } from './lines.ts';
import { type FileFormat, Rewritten, Unreadable } from './store.ts';

/** `split` turns the document into records, so that a timeline entry can lead back to its own. By default it is one. */
export function jsonDocument(split: (document: Json) => Json[] = (document) => [document]): FileFormat<'end'> {
  return {
    async *read(bytes, { file }, { after }) {
      if (after) throw new Rewritten();
      if (file.size > MAX_LINE_BYTES)
        throw new Unreadable(`it is one JSON document of over ${MAX_LINE_BYTES / 2 ** 20} MiB`);
      const whole = parseLine(0, await collect(readBytes(bytes, file)));
      const parts = whole?.record ? split(whole.record) : [];
      const records = parts.map((record, offset) => ({ record, offset, length: file.size }));
      yield { records: whole?.damage ? [{ ...whole, record: undefined }, ...records] : records, cursor: 'end' };
    },
  };
}
