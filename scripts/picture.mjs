// Makes docs/demo.svg: the real `fleetwatch --demo` in a pseudo-terminal, with three requests read and answered.
// Run it as `npm run picture`. It moves by CSS alone, since an <img> runs no script.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cellsOf, openTerminal } from '../test/support/terminal.ts';

/** Each scene waits until the screen `shows` its pattern, and may end with a key, which `does` something. */
const SCENES = [
  { shows: /Wants to run/, caption: 'Who needs you comes first, with the whole request.', key: 'x', does: 'denies it' },
  { shows: /Wants to edit/, caption: 'The next agent wants to edit a file.', key: 'y', does: 'allows it, once' },
  { shows: /Stack them/, caption: 'The third has a question.', key: '2', does: 'picks that answer' },
  { shows: /Store an amount/, caption: 'Three answers, without leaving the dashboard.' },
];
const SECONDS = { scene: 3.5, key: 1.2 };
/** A key answers only a request that has been on screen for a while. */
const READING_MS = 1500;

const root = join(import.meta.dirname, '..');
const [COLUMNS, ROWS] = [112, 28];
const CELL = { width: 8.4, height: 19, baseline: 14 };
const MARGIN = 14;
const CAPTION_HEIGHT = 44;
/** The numbers are the terminal's palette. */
const THEME = {
  background: '#14161c',
  captionBackground: '#262a36',
  text: '#d8dce4',
  1: '#f2777a',
  2: '#8fd18f',
  3: '#e6c86e',
  4: '#7aa6f0',
  5: '#f08ad8',
  6: '#6cc8dc',
  166: '#e8893c',
};
const FONT = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace";

/** The cells of the screen in each scene. */
async function playScenes() {
  const home = mkdtempSync(join(tmpdir(), 'fleetwatch-picture-'));
  const command = [process.execPath, join(root, 'dist/cli.js'), '--demo'];
  const terminal = openTerminal(command, { env: { HOME: home }, columns: COLUMNS, rows: ROWS });
  try {
    const screens = [];
    for (const { shows, key } of SCENES) {
      await terminal.waitFor(shows);
      await sleep(READING_MS);
      screens.push(cellsOf(terminal.emulator));
      if (key) terminal.type(key);
    }
    return screens;
  } finally {
    terminal.kill();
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

const rounded = (number) => Number(number.toFixed(1));
const across = (columns) => rounded(columns * CELL.width);
const screenHeight = ROWS * CELL.height + 2 * MARGIN;
const [width, height] = [across(COLUMNS) + 2 * MARGIN, screenHeight + CAPTION_HEIGHT];

function drawRun(run) {
  const [{ x, colour, bold, dim, inverse }] = run;
  const whole = run.map(({ text }) => text || ' ').join('');
  const text = whole.trim();
  const ink = colour === undefined ? THEME.text : THEME[colour];
  if (!ink) throw new Error(`THEME has no colour ${colour}`);
  const box = (y, boxHeight, more = '') =>
    `<rect x="${across(x)}" y="${y}" width="${across(run.length)}" height="${boxHeight}" fill="${ink}"${more}/>`;
  if (text.startsWith('─')) return box(9, 1, ' opacity=".35"');
  const background = inverse ? box(0, CELL.height) : '';
  if (text === '') return background;
  const look = `fill="${inverse ? THEME.background : ink}"${bold ? ' font-weight="bold"' : ''}${dim ? ' opacity=".6"' : ''}`;
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const place = `x="${across(x + whole.indexOf(text))}" y="${CELL.baseline}" textLength="${across(text.length)}"`;
  return `${background}<text ${place} ${look}>${escaped}</text>`;
}

/** Most lines stay from one screen to the next, so each is defined once. This gives the id of each drawing. */
const lineIds = new Map();

function drawScreen(rows) {
  const uses = rows.map((cells, row) => {
    const drawing = runsOf(cells).map(drawRun).join('');
    if (!lineIds.has(drawing)) lineIds.set(drawing, `l${lineIds.size}`);
    return `<use href="#${lineIds.get(drawing)}" x="${MARGIN}" y="${MARGIN + row * CELL.height}"/>`;
  });
  return uses.join('');
}

const drawCaption = (words) =>
  `<text x="${width / 2}" y="${screenHeight + 28}" text-anchor="middle" font-size="17" fill="${THEME.text}">${words}</text>`;

const frames = (await playScenes()).flatMap((cells, index) => {
  const { caption, key, does } = SCENES[index];
  const screen = drawScreen(cells);
  const pressed = `Pressing <tspan font-weight="bold" fill="${THEME[3]}">${key}</tspan> ${does}.`;
  return [
    { seconds: SECONDS.scene, drawing: screen + drawCaption(caption) },
    ...(key ? [{ seconds: SECONDS.key, drawing: screen + drawCaption(pressed) }] : []),
  ];
});

// The frames lie one below another, and the strip jumps up by one at a time. A viewer that cannot move shows the first.
const startOf = (index) => frames.slice(0, index).reduce((sum, { seconds }) => sum + seconds, 0);
const duration = startOf(frames.length);
const jumps = frames.map(
  (_, index) => `${rounded((100 * startOf(index)) / duration)}%{transform:translateY(${-index * height}px)}`,
);

writeFileSync(
  join(root, 'docs/demo.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" font-family="${FONT}" font-size="14" xml:space="preserve">
<title>fleetwatch --demo</title>
<style>text{white-space:pre}defs rect{shape-rendering:crispEdges}@keyframes play{${jumps.join('')}}@media (prefers-reduced-motion:no-preference){#strip{animation:play ${rounded(duration)}s step-end infinite}}</style>
<defs>
${[...lineIds].map(([drawing, id]) => `<g id="${id}">${drawing}</g>`).join('\n')}
</defs>
<rect width="100%" height="100%" rx="8" fill="${THEME.captionBackground}"/>
<rect width="100%" height="${screenHeight}" rx="8" fill="${THEME.background}"/>
<svg width="${width}" height="${height}"><g id="strip">
${frames.map(({ drawing }, index) => `<g transform="translate(0 ${index * height})">${drawing}</g>`).join('\n')}
</g></svg>
</svg>
`,
);
