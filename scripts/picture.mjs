// Makes docs/demo.svg: the real `fleetwatch --demo`, run in a pseudo-terminal. Build first, or name a built cli.js.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';

const root = join(import.meta.dirname, '..');
const cli = resolve(process.argv[2] ?? join(root, 'dist/cli.js'));
const [COLUMNS, ROWS] = [124, 31];
const CELL = { width: 8.4, height: 19, baseline: 14 };
const MARGIN = 14;
const THEME = {
  background: '#14161c',
  text: '#d8dce4',
  1: '#f2777a',
  2: '#8fd18f',
  5: '#f08ad8',
  6: '#6cc8dc',
  166: '#e8893c',
};
const FONT = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace";

async function photograph() {
  // Node 20 cannot load the tests' terminal as it is, since that is TypeScript.
  const outfile = join(root, 'node_modules/.cache/picture-terminal.mjs');
  buildSync({ entryPoints: [join(root, 'test/support/terminal.ts')], format: 'esm', outfile });
  const { cellsOf, openTerminal } = await import(pathToFileURL(outfile).href);
  const home = mkdtempSync(join(tmpdir(), 'fleetwatch-picture-'));
  const terminal = openTerminal([process.execPath, cli, '--demo'], {
    env: { HOME: home },
    columns: COLUMNS,
    rows: ROWS,
  });
  try {
    await terminal.waitFor(/✓ 2 new[^]*q quit/);
    await new Promise((done) => setTimeout(done, 200));
    return cellsOf(terminal.emulator);
  } finally {
    terminal.type('q');
    await terminal.exited;
    rmSync(home, { recursive: true });
  }
}

/** Neighbouring cells that look alike. Each glyph beyond ASCII stands alone, since fonts differ in how wide those are. */
function runsOf(cells) {
  const kind = ({ text, colour, bold, dim, inverse }) =>
    [colour, bold, dim, inverse, /^[ -~]?$/.test(text) || text].join();
  const runs = [];
  for (const cell of cells) {
    const last = runs.at(-1);
    const joins = last && kind(last[0]) === kind(cell) && /^[ -~─]?$/.test(cell.text);
    if (joins) last.push(cell);
    else runs.push([cell]);
  }
  return runs;
}

const at = (column) => Number((MARGIN + column * CELL.width).toFixed(1));
const across = (columns) => Number((columns * CELL.width).toFixed(1));

function drawRun(run, row) {
  const [{ x, colour, bold, dim, inverse }] = run;
  const whole = run.map(({ text }) => text || ' ').join('');
  const text = whole.trim();
  const top = MARGIN + row * CELL.height;
  const ink = THEME[colour] ?? THEME.text;
  const box = (y, height, more = '') =>
    `<rect x="${at(x)}" y="${y}" width="${across(run.length)}" height="${height}" fill="${ink}"${more}/>`;
  if (text.startsWith('─')) return box(top + 9, 1, ' opacity=".35"');
  if (text === '') return '';
  const look = `fill="${inverse ? THEME.background : ink}"${bold ? ' font-weight="bold"' : ''}${dim ? ' opacity=".6"' : ''}`;
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const place = `x="${at(x + whole.indexOf(text))}" y="${top + CELL.baseline}" textLength="${across(text.length)}"`;
  return `${inverse ? box(top, CELL.height) : ''}<text ${place} ${look}>${escaped}</text>`;
}

const rows = (await photograph()).map((cells, row) =>
  runsOf(cells)
    .map((run) => drawRun(run, row))
    .join(''),
);
const [width, height] = [at(COLUMNS) + MARGIN, ROWS * CELL.height + 2 * MARGIN];
writeFileSync(
  join(root, 'docs/demo.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" font-family="${FONT}" font-size="14" xml:space="preserve">
<title>fleetwatch --demo</title>
<rect width="100%" height="100%" rx="8" fill="${THEME.background}"/>
${rows.join('\n')}
</svg>
`,
);
