// What the linter cannot hold of the rules in docs/architecture.md.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const sources = new Map(
  ['src', 'components']
    .flatMap((root) => readdirSync(root, { recursive: true, encoding: 'utf8' }).map((name) => join(root, name)))
    .filter((path) => /\.tsx?$/.test(path))
    .map((path) => [path, readFileSync(path, 'utf8')]),
);

test('no type name is declared twice', () => {
  const files = new Map<string, string[]>();
  for (const [path, text] of sources)
    for (const [, name] of text.matchAll(/^(?:export )?(?:interface|type|class) (\w+)/gm))
      files.set(name, [...(files.get(name) ?? []), path]);
  expect(files.size).toBeGreaterThan(100);
  expect([...files].filter(([, paths]) => paths.length > 1)).toEqual([]);
});

test('no import leads back to its file, not even a dynamic one', () => {
  const cleared = new Set<string>();
  function circleFrom(path: string, trail: string[]): string[] | undefined {
    if (trail.includes(path)) return [...trail.slice(trail.indexOf(path)), path];
    if (cleared.has(path)) return undefined;
    for (const [, target] of sources.get(path)?.matchAll(/(?:from |import\()'(\.[^']+)'/g) ?? []) {
      const circle = circleFrom(join(dirname(path), target), [...trail, path]);
      if (circle) return circle;
    }
    cleared.add(path);
    return undefined;
  }
  expect(circleFrom('src/cli/main.ts', [])).toBeUndefined();
  expect(cleared).toContain('components/Dashboard.tsx');
});
