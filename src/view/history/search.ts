import { format } from 'date-fns/format';
import { isSameYear } from 'date-fns/isSameYear';
import type { FoundSession } from '../../features/history/search/index.ts';
import { bestMatches } from '../../features/history/search/matches.ts';
import { faint, gap, joined, type Line, span } from '../line.ts';
import { shortId } from './ids.ts';
import { matchLine } from './match.ts';

const MATCHES_SHOWN = 3;

/** Each session on a line, with its best matches under it. */
export function searchLines(
  found: readonly FoundSession[],
  words: readonly string[],
  width: number,
  now: number,
): Line[] {
  return found.flatMap(({ id, vendor, host, project, branch, lastActivity, matches }, index) => {
    const date = format(lastActivity, isSameYear(lastActivity, now) ? 'MMM d' : 'MMM d y');
    const facts = [branch, vendor, host === 'local' ? '' : host, date].map((fact) => (fact ? [span(fact)] : []));
    const shown = bestMatches(matches, MATCHES_SHOWN);
    return [
      ...(index > 0 ? [[]] : []),
      joined([project ? [span(project, 'strong')] : [], ...facts, [faint(shortId(id))]], gap(2)),
      ...shown.map((match) => [gap(2), ...matchLine(match, words, width - 2)]),
    ];
  });
}
