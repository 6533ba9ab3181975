// What the dashboard's header and `--once` both say of the whole fleet.
import type { SessionState } from '../session/state.ts';
import type { Clock } from './clock.ts';
import { groupCounter, groupCounts, type StateGroup } from './display-state.ts';
import type { Frame } from './frame.ts';
import { limitLines, type LimitsWording } from './history/spending.ts';
import { faint, gap, joined, span, type Line } from './line.ts';
import type { ListRow } from './rows.ts';

const countRows = groupCounter(({ countedIn }: ListRow) => countedIn);

export function countsLine({ rows, fleet, demo }: Frame, as: 'words' | 'glyphs'): Line {
  const label = (group: StateGroup, count: number): string =>
    group === 'waiting'
      ? `${count} need${count === 1 ? 's' : ''} you`
      : `${count} ${group === 'concern' ? 'to check' : group}${group === 'error' && count > 1 ? 's' : ''}`;
  const parts = groupCounts(countRows(rows), as === 'words' ? label : undefined);
  const looking = fleet.hosts.some(({ link }) => link === 'connecting');
  return [
    span(' fleetwatch', 'strong'),
    faint(demo ? ' demo' : ''),
    gap(as === 'words' ? 3 : 2),
    ...(rows.length > 0
      ? joined(parts, gap(as === 'words' ? 3 : 1))
      : [faint(looking ? 'looking…' : 'no sessions yet')]),
  ];
}

export function limitsLine(sessions: readonly SessionState[], clock: Clock, wording: LimitsWording): Line {
  return joined(limitLines(sessions, clock, wording), faint('   '));
}
