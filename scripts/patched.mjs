import { readFileSync } from 'node:fs';

/** An esbuild plugin that changes a library's text, and fails the build once that text is no longer there. */
function patched(filter, before, after) {
  const patch = ({ path }) => {
    const text = readFileSync(path, 'utf8');
    if (!text.includes(before)) throw new Error(`${path} no longer holds ${JSON.stringify(before)}`);
    return { contents: text.replaceAll(before, after) };
  };
  return { name: 'patched', setup: (build) => build.onLoad({ filter }, patch) };
}

/** Ink loads its developer tools with a top-level await, which CommonJS cannot express. */
export const withoutInkDevtools = patched(/ink\/build\/reconciler\.js$/, "process.env['DEV'] === 'true'", 'false');

/** On some damaged Huffman tables, fzstd never leaves this loop. With the bound, its own check that follows refuses them. */
export const boundedZstd = patched(
  /fzstd\/esm\/index\.mjs$/,
  'for (;;) {\n            fpos -= btr1;',
  'while (wc < 256) {\n fpos -= btr1;',
);
