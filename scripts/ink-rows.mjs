// Stock Ink can put any text anywhere, so for each frame it rebuilds a grid of cells from every row's escape codes.
// The dashboard gives it one <Text> a row, already clean and cut to fit, and these stand-ins rely on that.
// test/components/ink-rows.test.ts holds their screens to stock Ink's.
import { basename } from 'node:path';

const STAND_INS = {
  'renderer.js': `
    const textOf = (node) => node.nodeValue ?? node.childNodes.map(textOf).join('');
    const rowsOf = (node) => (node.nodeName === 'ink-text' ? textOf(node).trimEnd() : node.childNodes.flatMap(rowsOf));
    export default function render(root) {
      const rows = rowsOf(root);
      return { output: rows.join('\\n'), outputHeight: rows.length, staticOutput: '' };
    }`,
  'measure-text.js': `export default () => ({ width: 0, height: 1 });`,
  'squash-text-nodes.js': `export default () => '';`,
  'wrap-text.js': `export default (text) => text;`,
  'line-update.js': `export default (previous, next) => '\\x1b[G\\x1b[K' + next;`,
};

/** An esbuild plugin. */
export const inkRows = {
  name: 'ink-rows',
  setup(build) {
    build.onLoad({ filter: /node_modules\/ink\/build\/[^/]+\.js$/ }, ({ path }) => {
      const contents = STAND_INS[basename(path)];
      return contents === undefined ? undefined : { contents };
    });
  },
};
