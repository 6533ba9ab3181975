// How text lies on a terminal's cells. On Node 20, splitting text into graphemes takes time by the square of its
// length, and would be most of a frame's cost, so it is done only where it must be, and a little at a time.
import stringWidth from 'string-width';

// Latin, Greek, Cyrillic, punctuation, arrows and our own glyphs.
const SIMPLE = /^[ -~\xa1-\xac\xae-\u024f\u0391-\u03a1\u03a3-\u0482\u2010-\u2027›←-↓─-▟◆✗✓●○■□▸]*$/;
const CHUNK_LENGTH = 256;
const MAX_CACHED_WIDTHS = 8192;

const widths = new Map<string, number>();
const segmenter = new Intl.Segmenter();

/** Whether each character is safe as it stands, and takes one cell. */
export const isSimple = (text: string): boolean => SIMPLE.test(text);

function graphemeWidth(grapheme: string): number {
  if (isSimple(grapheme)) return 1;
  if (widths.size > MAX_CACHED_WIDTHS) widths.clear();
  const width = widths.get(grapheme) ?? stringWidth(grapheme);
  widths.set(grapheme, width);
  return width;
}

/** The longest start of `text` that fits in `cells`: its length, and its width. */
export function fitting(text: string, cells = Infinity): { length: number; width: number } {
  let [length, width] = [0, 0];
  while (length < text.length) {
    const chunk = text.slice(length, length + CHUNK_LENGTH);
    const chunkEnd = length + chunk.length;
    const start = length;
    if (isSimple(chunk)) {
      // Its last character waits for the next chunk, which may open with that character's accent.
      const whole = chunkEnd < text.length ? chunk.length - 1 : chunk.length;
      const taken = Math.min(whole, cells - width);
      [length, width] = [length + taken, width + taken];
      if (taken < whole) break;
      continue;
    }
    for (const { segment } of segmenter.segment(chunk)) {
      // So do the last few here, for the chunk's end may have split a grapheme.
      if (length > start && chunkEnd < text.length && length + segment.length > chunkEnd - 2) break;
      const more = graphemeWidth(segment);
      if (width + more > cells) return { length, width };
      [length, width] = [length + segment.length, width + more];
    }
  }
  return { length, width };
}
