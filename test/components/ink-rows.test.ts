import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { build } from 'esbuild';
import { render } from 'ink';
import { createElement } from 'react';
import { expect, onTestFinished, test } from 'vitest';
import { Rows } from '../../components/Rows.tsx';
import { inkRows } from '../../scripts/ink-rows.mjs';
import { paint } from '../../src/view/paint.ts';
import { detailOf } from '../../src/view/ui.ts';
import { finished, frameOf, screenOf } from '../support/states.ts';
import { cellsOf, createEmulator } from '../support/terminal.ts';
import { sessions, usual } from '../view/sample.ts';

async function bundledInk() {
  const folder = mkdtempSync(join(tmpdir(), 'fleetwatch-ink-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const contents = `
    export { render } from 'ink';
    export { createElement } from 'react';
    export { Rows } from '../../components/Rows.tsx';`;
  const outfile = join(folder, 'ink.mjs');
  const { metafile } = await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    outfile,
    bundle: true,
    metafile: true,
    format: 'esm',
    platform: 'node',
    define: { 'process.env.NODE_ENV': '"production"' },
    banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },

    plugins: [inkRows],
  });
  // The compositor is gone only if the stand-ins took.
  expect(Object.keys(metafile.inputs).join()).not.toContain('ink/build/output.js');
  return import(outfile);
}

/** What a terminal shows after each frame: every cell's character, colour and weight. */
async function play(ink, frames, [columns, rows]) {
  const emulator = createEmulator(columns, rows);
  const stdout = Object.assign(new PassThrough({ encoding: 'utf8' }), { isTTY: true, columns, rows });
  const options = { stdout, interactive: true, incrementalRendering: true, patchConsole: false, maxFps: 0 };
  const app = ink.render(null, options);
  const shown = [];
  stdout.on('data', (data) => emulator.write(data.replaceAll('\n', '\r\n')));
  for (const frame of frames) {
    app.rerender(ink.createElement(ink.Rows, { rows: frame }));
    await app.waitUntilRenderFlush();
    await new Promise((resolve) => emulator.write('', resolve));
    shown.push(
      cellsOf(emulator).map((row) => JSON.stringify(row.filter(({ text, inverse }) => text.trim() || inverse))),
    );
  }
  app.unmount();
  return shown;
}

test("the bundle's Ink shows the same screens as stock Ink", async () => {
  const bundled = await bundledInk();
  const fleet = [finished('支付服务', 'Cafe\u0301 が直りました 🎉', 1), ...sessions];
  const steps = [
    {},
    { selected: '支付服务' },
    { trail: [detailOf('billing-api')] },
    { find: 'shop', typing: true },
    {},
  ];
  for (const size of [
    [110, 24],
    [44, 12],
  ]) {
    const frames = steps.map((ui) =>
      screenOf(frameOf(fleet, size, { ...usual, ui })).lines.map((line) => paint(line, true)),
    );
    const stock = await play({ render, createElement, Rows }, frames, size);
    expect(new Set(stock.map(String)).size).toBe(4);
    expect(await play(bundled, frames, size)).toEqual(stock);
  }
});
