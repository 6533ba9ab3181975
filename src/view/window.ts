import type { Line } from './line.ts';

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

export interface Window {
  lines: Line[];
  first: number;
  /** One past the last item shown. */
  end: number;
}

/** As many of `count` items as fit, with the one at `index` kept near the middle. Only those about it are drawn. */
export function windowed(count: number, index: number, height: number, draw: (index: number) => Line[]): Window {
  const lines: Line[] = count > 0 ? draw(index).slice(0, Math.max(0, height)) : [];
  let first = index;
  let end = Math.min(count, index + 1);

  function growUp(limit: number): void {
    for (; first > 0 && lines.length < limit; first--) {
      const above = draw(first - 1);
      if (lines.length + above.length > limit) return;
      lines.unshift(...above);
    }
  }

  growUp(Math.ceil((height * 2) / 3));
  for (; end < count && lines.length < height; end++) {
    const below = draw(end);
    if (lines.length + below.length > height) break;
    lines.push(...below);
  }
  growUp(height);
  return { lines, first, end };
}

/** Deals out `room` in rounds, giving none more than it wants. Each `favoured` index is an extra turn, at the front. */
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
