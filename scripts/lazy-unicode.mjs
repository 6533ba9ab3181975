// As they load, these libraries build a grapheme segmenter and a pattern of every emoji, which takes longer than
// starting Node. Most screens never need them, so in the bundle each loads when it is first called. Ink uses the second.
const LIBRARIES = /^(string-width|wrap-ansi)$/;

/** An esbuild plugin. */
export const lazyUnicode = {
  name: 'lazy-unicode',
  setup(build) {
    // Such a pattern becomes `new RegExp(…)`. As a literal, it would be built when its file is parsed.
    build.initialOptions.supported = { ...build.initialOptions.supported, 'regexp-set-notation': false };
    build.onResolve({ filter: LIBRARIES }, ({ path, namespace, resolveDir }) =>
      namespace === 'lazy' ? undefined : { path, namespace: 'lazy', pluginData: resolveDir },
    );
    build.onLoad({ filter: LIBRARIES, namespace: 'lazy' }, ({ path, pluginData }) => ({
      contents: `let call; export default (...args) => (call ??= require('${path}').default)(...args);`,
      resolveDir: pluginData,
    }));
  },
};
