import type { SessionLabel } from '../session/labels.ts';
import { cut, faint, span, widthOf, type Line, type Style } from './line.ts';

const MIN_PROJECT_WIDTH = 5;

/** A label in at most `width` cells. A long project gives way to its suffix, which is what tells it apart. */
export function labelLine({ name, depth }: { name: SessionLabel; depth: number }, width: number, style: Style): Line {
  const branch = depth > 0 ? [faint(`${'  '.repeat(depth - 1)}└ `)] : [];
  const suffix = name.suffix ? [span(`:${name.suffix}`, style)] : [];
  const project = cut([...branch, span(name.project, style)], Math.max(width - widthOf(suffix), MIN_PROJECT_WIDTH));
  return cut([...project, ...suffix], width);
}
