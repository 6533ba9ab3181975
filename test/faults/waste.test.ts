// What makes a monitor costly when it runs all day, counted rather than timed.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test, vi } from 'vitest';
import { fitting } from '../../src/view/text-width.ts';
import { eventually } from '../cli/world.ts';
import { builtCli } from '../support/built.ts';
import { jsonLines, sourceWith } from '../support/fleet.ts';
import { plainAgent, watching } from '../support/plain-agent.ts';

test("the bundle has React's production build alone, so NODE_ENV cannot choose the other", () => {
  const folder = dirname(builtCli);
  const scripts = readdirSync(folder).filter((name) => name.endsWith('.js'));
  const has = (words) => scripts.some((name) => readFileSync(join(folder, name), 'utf8').includes(words));
  expect({ production: has('Minified React error'), development: has('Invalid hook call') }).toEqual({
    production: true,
    development: false,
  });
});

test('while nothing changes, no folder is walked and no transcript is read again', async () => {
  const source = sourceWith({ '.plain/sessions/a.jsonl': jsonLines([{ kind: 'prompt', text: 'First' }]) });
  const agent = plainAgent();
  const observe = vi.spyOn(agent, 'observe');
  const [walk, read] = [vi.spyOn(source, 'walk'), vi.spyOn(source, 'read')];
  const asked = () => ({
    walks: walk.mock.calls.length,
    reads: read.mock.calls.flat(2).filter(({ path }) => path.endsWith('.jsonl')).length,
  });
  await watching(source, { adapters: [agent] }).settled();
  const atRest = asked();
  expect(Math.min(atRest.walks, atRest.reads)).toBeGreaterThan(0);

  observe.mockClear();
  await eventually(() => observe.mock.calls.length).toBeGreaterThan(10);
  expect(asked()).toEqual(atRest);
});

test('measuring text that never repeats leaves the heap flat', () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  function heapAfter(from, to) {
    for (let at = from; at < to; at++) fitting(String.fromCharCode(0x4e00 + (at >> 6), 0x300 + (at % 64)));
    collect();
    return process.memoryUsage().heapUsed;
  }
  const warm = heapAfter(0, 8000);
  expect(heapAfter(8000, 68_000) - warm).toBeLessThan(2 ** 20);
});
