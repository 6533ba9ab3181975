// Stock Ink can put any text anywhere: for each frame it runs a flexbox layout, and rebuilds a grid of cells from every
// row's escape codes. The dashboard gives it one <Text> a row, already clean and cut to fit, so the bundle has these
// stand-ins for that part of Ink. test/components/ink-rows.test.ts holds their screens to stock Ink's.

const STAND_INS = {
  'ink/build/renderer.js': `
    export default function render({ childNodes: [box] }) {
      const rows = box?.childNodes.map(({ childNodes: [text] }) => text?.nodeValue?.trimEnd() ?? '') ?? [];
      return { output: rows.join('\\n'), outputHeight: rows.length, staticOutput: '' };
    }`,
  'ink/build/line-update.js': `export default (previous, next) => '\\x1b[G\\x1b[K' + next;`,
  // With nothing to lay out, no text is measured either.
  'yoga-layout/dist/src/index.js': `
    const node = new Proxy({}, { get: () => () => 0 });
    export default { Node: { create: () => node } };`,
  'ink/build/measure-text.js': `export default undefined;`,
  'ink/build/squash-text-nodes.js': `export default undefined;`,
  'ink/build/wrap-text.js': `export default undefined;`,
};

/** An esbuild plugin. */
export const inkRows = {
  name: 'ink-rows',
  setup(build) {
    for (const [path, contents] of Object.entries(STAND_INS)) {
      build.onLoad({ filter: new RegExp(`node_modules/${path}$`) }, () => ({ contents }));
    }
  },
};
