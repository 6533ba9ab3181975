import { expect, onTestFinished, test, vi } from 'vitest';
import { ReadSlicer } from '../../../../src/machine/source/remote/slicer.ts';

/** The sizes, in KB, of the slices in which 1 MB crosses a link whose speed in KB a ms may vary by slice. */
async function slices(roundTrip, speed) {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const sizes = [];
  await new ReadSlicer({ roundTrip }).read({ path: '/a', offset: 0, length: 2 ** 20 }, async ({ length }) => {
    now += roundTrip + length / 1024 / speed(sizes.push(length / 1024));
    return Buffer.alloc(length);
  });
  return sizes;
}

test('slices grow on a fast link, however far away', async () => {
  expect(await slices(600, () => 100)).toEqual([64, 128, 256, 256, 320]);
});

test('slices stay small on a slow link', async () => {
  expect(await slices(20, () => 0.5)).toEqual(Array(16).fill(64));
});

test('slices shrink when the link slows', async () => {
  expect((await slices(20, (slice) => (slice < 3 ? 100 : 0.5))).slice(0, 6)).toEqual([64, 128, 256, 128, 64, 64]);
});
