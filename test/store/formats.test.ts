import { expect, test } from 'vitest';
import { parseToml, parseYaml } from '../../src/store/formats.ts';

test.each([
  ["name: 'It''s done: ship'\n", "It's done: ship"],
  ['name: "a \\"b\\" \\u00e9"\r\n', 'a "b" é'],
  ['\ufeffname: 1.10\n', '1.10'],
  ['name: >-\n  two\n  lines\n', 'two lines'],
  ['name: [unclosed\n', undefined],
  [undefined, undefined],
])('the YAML %j names %j', (text, name) => {
  expect(parseYaml(text).name).toBe(name);
});

test('a TOML key is found however its table is written, and only in that table', () => {
  for (const text of ['[ui]\r\nmode = "auto"\r\n', "ui.mode = 'auto'", 'ui = { mode = "auto" } # inline'])
    expect(parseToml(text).ui).toEqual({ mode: 'auto' });
  expect(parseToml('[other]\nmode = "auto"').ui).toBeUndefined();
  expect(parseToml('[ui')).toEqual({});
});
