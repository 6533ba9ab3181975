/** Takes the place of `Intl.Segmenter` in the bundle. */
export function LazySegmenter(locale, options) {
  let segmenter;
  return { segment: (text) => (segmenter ??= new globalThis['Intl'].Segmenter(locale, options)).segment(text) };
}
