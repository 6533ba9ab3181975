import { readFileSync } from 'node:fs';

/** An esbuild plugin that changes a library's text, and fails the build once that text is no longer there. */
function patched(filter, ...changes) {
  const patch = ({ path }) => ({
    contents: changes.reduce(
      (text, [before, after]) => {
        if (!text.includes(before)) throw new Error(`${path} no longer holds ${JSON.stringify(before)}`);
        return text.replaceAll(before, after);
      },
      readFileSync(path, 'utf8'),
    ),
  });
  return { name: 'patched', setup: (build) => build.onLoad({ filter }, patch) };
}

/** Ink loads its developer tools with a top-level await, which CommonJS cannot express. */
export const withoutInkDevtools = patched(/ink\/build\/reconciler\.js$/, ["process.env['DEV'] === 'true'", 'false']);

/** Commander loads this for subcommands that are programs of their own. There are none, and it is 3% of a `status`. */
export const commanderWithoutSpawn = patched(/commander\/lib\/command\.js$/, [
  "require('node:child_process')",
  'undefined',
]);

/** fzstd trusts its input. A damaged Huffman table would loop for ever, and a match past the block's end for minutes. */
export const boundedZstd = patched(
  /fzstd\/esm\/index\.mjs$/,
  ['for (;;) {\n            fpos -= btr1;', 'while (wc < 256) { fpos -= btr1;'],
  ['for (var i = 0; i < ll; ++i) {', 'if (!(oubt + ml <= spl && spl + ll <= buf.length)) err(0); $&'],
);
