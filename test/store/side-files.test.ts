import { expect, test, vi } from 'vitest';
import { FileList } from '../../src/machine/source/file-list.ts';
import { SideFileCache } from '../../src/store/side-files.ts';
import { jsonLines, sourceWith } from '../support/fleet.ts';

const PATH = '/home/user/notes';
const sum = { start: () => ({ total: 0 }), step: (value, { n }) => void (value.total += n) };

function sideFiles(content) {
  const source = sourceWith({ notes: content });
  return { source, files: new SideFileCache(source, 64, { exists: new Map(), files: new FileList() }) };
}

test('a file is read once until it changes, and keeps its last whole value while torn', async () => {
  const { source, files } = sideFiles('\ufeff{"n":1}');
  const read = vi.spyOn(source, 'read');
  expect([await files.json(PATH), await files.poll(), await files.json(PATH), read.mock.calls.length]).toEqual([
    { n: 1 },
    [],
    { n: 1 },
    1,
  ]);
  source.write(PATH, '{"n"');
  expect([await files.poll(), await files.json(PATH)]).toEqual([[PATH], { n: 1 }]);
  // It is still damaged, so it was not merely in the middle of a write.
  expect([await files.poll(), await files.json(PATH)]).toEqual([[PATH], undefined]);
  source.remove(PATH);
  expect([await files.poll(), await files.json(PATH)]).toEqual([[PATH], undefined]);
});

test('a log is folded on from its offset, and afresh once it is rewritten', async () => {
  const { source, files } = sideFiles(jsonLines([{ n: 1 }, { n: 2 }]));
  const total = async () => (await files.poll(), (await files.fold(PATH, sum)).total);
  expect(await total()).toBe(3);
  source.append(PATH, jsonLines([{ n: 4 }]));
  expect(await total()).toBe(7);
  source.write(PATH, jsonLines([{ n: 5 }]));
  expect(await total()).toBe(5);
});

test('a fold can begin near the end', async () => {
  const { files } = sideFiles(jsonLines([{ n: 1 }, { n: 2 }, { n: 4 }]));
  expect(await files.fold(PATH, { ...sum, lastBytes: 12 })).toEqual({ total: 4 });
});

test('a read that failed is tried again, though the file has not changed', async () => {
  const { source, files } = sideFiles('waiting');
  vi.spyOn(source, 'read').mockResolvedValueOnce([new Error('too many open files')]);
  expect([await files.text(PATH), await files.poll(), await files.text(PATH)]).toEqual([undefined, [PATH], 'waiting']);
});
