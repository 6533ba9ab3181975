import { cut, faint, gap, joined, span, spread, widthOf, type Line } from './line.ts';

export interface KeyHint {
  key: string;
  label: string;
  /** For a narrow pane. A hint without one is left out there. */
  short?: string;
  /** It stands at the right edge. */
  corner?: boolean;
}

const phrase = (key: string, label: string): Line => [span(key, 'strong'), faint(` ${label}`)];

/** As many hints as fit, in their long words if possible. The last before the corner go first. */
export function keyLine(hints: readonly KeyHint[], columns: number): Line {
  const width = columns - 1;
  const attempt = (some: readonly KeyHint[], words: 'label' | 'short'): [Line, Line] => {
    const side = (corner: boolean): Line =>
      joined(
        some
          .filter((hint) => (hint.corner ?? false) === corner)
          .map((hint) => phrase(hint.key, hint[words] ?? hint.label)),
        gap(words === 'label' ? 3 : 2),
      );
    return [[gap(1), ...side(false)], side(true)];
  };
  const essential = hints.filter(({ short }) => short !== undefined);
  const fewer = essential.map((_, dropped) =>
    essential.filter(({ corner }, at) => corner || at < essential.length - dropped),
  );
  const attempts = [attempt(hints, 'label'), ...[hints, ...fewer].map((some) => attempt(some, 'short'))];
  const [left, right] = attempts.find(([a, b]) => widthOf(a) + widthOf(b) + 2 <= width) ?? [[], []];
  return spread(left, right, width);
}

export const noticeLine = (notice: string, columns: number): Line => cut([span(` ${notice}`, 'strong')], columns);

/** The search, with its end in sight however long it grows. */
export function findLine(query: string, typing: boolean, hints: readonly KeyHint[], columns: number): Line {
  const room = Math.floor(columns / 2);
  const left = [
    span(' / ', 'strong'),
    span(query.length > room ? `…${query.slice(-room)}` : query),
    span(typing ? '▌' : ''),
  ];
  return cut([...left, gap(2), ...keyLine(hints, columns - widthOf(left) - 2)], columns);
}
