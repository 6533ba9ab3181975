// patches/ makes Ink and string-width faster. These tests hold them to the libraries as published, byte for byte.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';

const folder = mkdtempSync(join(tmpdir(), 'fleetwatch-ink-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** The install keeps each library's own file beside the patched one. */
const withoutPatches = {
  name: 'without-patches',
  setup: (bundler) =>
    bundler.onLoad({ filter: /node_modules\/(ink|string-width)\// }, ({ path }) =>
      existsSync(`${path}.orig`) ? { contents: readFileSync(`${path}.orig`) } : undefined,
    ),
};

async function load(name, plugins) {
  const contents = `
    import chalk from 'chalk';
    chalk.level = 3;
    export * from 'ink';
    export { createElement } from 'react';
    export { default as stringWidth } from 'string-width';
    export { default as lineUpdate } from './node_modules/ink/build/line-update.js';
    export { default as Output } from './node_modules/ink/build/output.js';`;
  const outfile = join(folder, `${name}.mjs`);
  await build({
    stdin: { contents, resolveDir: join(import.meta.dirname, '../..') },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    external: ['./devtools.js'],
    define: { 'process.env.NODE_ENV': '"production"' },
    banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
    plugins,
  });
  return import(outfile);
}

const [stock, patched] = await Promise.all([load('stock', [withoutPatches]), load('patched', [])]);

const NARROW = ['a', 'word ', '  ', '─', '◆ ', '✓', '…', 'é', 'Ж', '\n'];
const COLOURS = ['\x1b[1m', '\x1b[2m', '\x1b[22m', '\x1b[31m', '\x1b[39m', '\x1b[7m', '\x1b[0m', '\x1b[4;38;5;99m'];
const OTHER = [
  '支付',
  '🎉',
  '👩‍👩‍👧',
  '\ufe0f',
  '\u0301',
  '\u200b',
  '\xad',
  '\t',
  '\x07',
  '\x1b[2J',
  '\x1b]8;;x\x07',
  '\x1b[m',
];
const textOf = (pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 10 }).map((parts) => parts.join(''));
const text = fc.oneof(textOf(NARROW), textOf([...NARROW, ...COLOURS]), textOf([...NARROW, ...COLOURS, ...OTHER]));

const sometimes = (...values) => fc.option(fc.constantFrom(...values), { nil: undefined, freq: 2 });
const seldom = (...values) => fc.constantFrom(...values, ...Array(values.length * 7).fill(undefined));
const textProps = fc.record({
  bold: sometimes(true),
  dimColor: sometimes(true),
  color: sometimes('red', '#123456'),
  inverse: seldom(true),
  wrap: sometimes('truncate', 'truncate-middle', 'hard'),
});
const boxProps = fc.record({
  flexDirection: fc.constantFrom('row', 'column', 'row-reverse'),
  justifyContent: sometimes('space-between', 'flex-end'),
  width: sometimes(4, 12, 25, 60),
  height: seldom(1, 3),
  flexShrink: fc.constantFrom(0, 1),
  paddingLeft: fc.nat(2),
  marginLeft: seldom(-2, 50),
  marginTop: seldom(-1, 1),
  borderStyle: seldom('single', 'round'),
  borderDimColor: sometimes(true),
  backgroundColor: seldom('blue'),
  overflowX: seldom('hidden'),
  overflowY: sometimes('hidden'),
  position: seldom('absolute'),
});
const { tree } = fc.letrec((tie) => ({
  node: fc.oneof(
    { maxDepth: 3 },
    fc.tuple(fc.constant('Text'), textProps, fc.array(text, { maxLength: 2 })),
    tie('tree'),
  ),
  tree: fc.tuple(fc.constant('Box'), boxProps, fc.array(tie('node'), { minLength: 1, maxLength: 3 })),
}));

function elementOf(ink, node) {
  if (typeof node === 'string') return node;
  const [type, props, children] = node;
  const given = Object.fromEntries(Object.entries(props).filter(([, value]) => value !== undefined));
  return ink.createElement(ink[type], given, ...children.map((child) => elementOf(ink, child)));
}

/** Stock Ink throws on a border with no room. The patch must not hide that either. */
function outcome(ink, node) {
  try {
    return ink.renderToString(elementOf(ink, node), { columns: 40 });
  } catch (error) {
    return error.name;
  }
}

test('random trees draw the same bytes, by rows or on the grid', () => {
  expect(stock.Output.prototype.joinRows).toBeUndefined();
  const { joinRows } = patched.Output.prototype;
  const ways = { rows: 0, grid: 0 };
  patched.Output.prototype.joinRows = function () {
    const rows = joinRows.call(this);
    ways[rows ? 'rows' : 'grid']++;
    return rows;
  };
  fc.assert(
    fc.property(tree, (node) => {
      expect(outcome(patched, node)).toBe(outcome(stock, node));
    }),
    { numRuns: 400, seed: 1 },
  );
  expect(Math.min(ways.rows, ways.grid)).toBeGreaterThan(80);
});

test('a changed line is rewritten with the same bytes', () => {
  fc.assert(
    fc.property(text, text, text, (start, before, after) => {
      const [given, wanted] = [patched, stock].map((ink) => ink.lineUpdate(start + before, start + after, 40));
      expect(given).toBe(wanted);
    }),
    { numRuns: 500, seed: 1 },
  );
});

test('widths are the same, for any text and for each character that the patch names', () => {
  const differs = (value, options) => patched.stringWidth(value, options) !== stock.stringWidth(value, options);
  fc.assert(
    fc.property(text, fc.boolean(), (value, ambiguousIsNarrow) => !differs(value, { ambiguousIsNarrow })),
    { numRuns: 500, seed: 1 },
  );
  const pairs = Array.from({ length: 0x2800 }, (_, code) => String.fromCodePoint(code).repeat(2));
  expect(pairs.filter((pair) => differs(pair))).toEqual([]);
});
