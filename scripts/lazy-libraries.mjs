import { join } from 'node:path';

// These libraries do real work as they load (a grapheme segmenter, a pattern of every emoji, tables of keywords), and
// most runs never call them. In the bundle, each loads when one of the functions named here is first called.
const FUNCTIONS = {
  acorn: ['parse'],
  'cli-truncate': ['default'],
  marked: ['lexer'],
  'node:child_process': ['execFile', 'execFileSync', 'spawn'],
  'string-width': ['default'],
  unbash: ['parse'],
  'wrap-ansi': ['default'],
  'write-file-atomic': ['default', 'sync'],
  yaml: ['parse'],
};
const filter = new RegExp(`^(${Object.keys(FUNCTIONS).join('|')})$`);

const standIn = (library, name) => `
  const ${name}_ = (...args) => ((library ??= require('${library}')).${name} ?? library)(...args);
  export { ${name}_ as ${name} };`;

/** An esbuild plugin. */
export const lazyLibraries = {
  name: 'lazy-libraries',
  setup(build) {
    // Such a pattern becomes `new RegExp(…)`. As a literal, it would be built when its file is parsed.
    build.initialOptions.supported = { ...build.initialOptions.supported, 'regexp-set-notation': false };
    // Several libraries make a segmenter as they load, and the first one loads ICU's rules.
    build.initialOptions.define = { ...build.initialOptions.define, 'Intl.Segmenter': 'LazySegmenter' };
    build.initialOptions.inject = [join(import.meta.dirname, 'lazy-segmenter.mjs')];
    build.onResolve({ filter }, ({ path, namespace }) =>
      namespace === 'lazy' ? undefined : { path, namespace: 'lazy' },
    );
    build.onLoad({ filter, namespace: 'lazy' }, ({ path }) => ({
      contents: `let library; ${FUNCTIONS[path].map((name) => standIn(path, name)).join('')}`,
      resolveDir: import.meta.dirname,
    }));
  },
};
