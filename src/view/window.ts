export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** Where the keys that move stand, how far they can go, and how many steps make a page. */
export interface ListCursor {
  index: number;
  last: number;
  page: number;
}

/** The items that fit in `height` rows, with the one at `index` two thirds of the way down. `end` is one past the last. */
export function visibleRange(
  count: number,
  index: number,
  height: number,
  heightAt: (index: number) => number,
): { first: number; end: number } {
  let [first, end] = [index, Math.min(count, index + 1)];
  let used = count > 0 ? heightAt(index) : 0;
  const growUp = (limit: number): void => {
    while (first > 0 && used + heightAt(first - 1) <= limit) used += heightAt(--first);
  };
  growUp(Math.ceil((height * 2) / 3));
  while (end < count && used + heightAt(end) <= height) used += heightAt(end++);
  growUp(height);
  return { first, end };
}

/** Hands out `room` one at a time in turn, giving none more than it wants. Each `favoured` index gets an extra turn. */
export function divideRoom(wants: readonly number[], room: number, favoured: readonly number[]): number[] {
  const shares = wants.map(() => 0);
  const turns = [...favoured, ...wants.keys()];
  let left = room;
  for (let before = Infinity; left > 0 && left < before;) {
    before = left;
    for (const turn of turns) {
      const has = shares[turn];
      if (left === 0 || has === undefined || has >= (wants[turn] ?? 0)) continue;
      shares[turn] = has + 1;
      left--;
    }
  }
  return shares;
}
