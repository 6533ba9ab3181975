import type { HostState } from '../session/state.ts';
import { timeOfDay } from './clock.ts';
import { hasRemote, isShort, type Frame } from './frame.ts';
import { limitsLine } from './limits.ts';
import { faint, firstFitting, gap, joined, span, spread, widthOf, type Line } from './line.ts';
import { outageLines } from './outage.ts';
import { GROUP_LOOKS, countByGroup, type StateGroup } from './display-state.ts';

type Overview = Pick<Frame, 'fleet' | 'rows' | 'size' | 'clock' | 'demo'>;

/** The counts, the hosts, the rate limits and the time, then a line for each host that is down. */
export function drawHeader(frame: Overview): Line[] {
  const { fleet, size, clock } = frame;
  const width = size.columns - 1;
  const corner = [faint(isShort(size) ? '? keys' : timeOfDay(clock.now))];
  const hosts = hasRemote(fleet) ? hostChoices(fleet.hosts) : [[]];
  const lastWord = isShort(size) && fleet.hosts.every(({ link }) => link === 'up') ? corner : (hosts.at(-1) ?? []);
  const rights = [...hosts.map((line) => joined([line, corner], gap(3))), lastWord];
  const least = widthOf(firstFitting(rights.slice(-2), width / 2));
  const left = firstFitting([counts(frame, 'words'), counts(frame, 'glyphs')], width - least - 2);
  const right = firstFitting(rights, width - widthOf(left) - 2);

  const limits = [true, false].map((withResets) => limitsLine(fleet.sessions, clock, withResets));
  const beside = width - widthOf(left) - widthOf(right) - 6;
  const inline = limits.slice(0, isShort(size) ? 2 : 1).find((line) => widthOf(line) <= beside);
  const below = firstFitting(limits, width - 1);
  return [
    spread(left, joined([inline ?? [], right], gap(3)), width),
    ...(inline || isShort(size) || below.length === 0 ? [] : [[gap(1), ...below]]),
    ...outageLines(fleet.hosts, clock, size),
  ];
}

export function counts({ rows, fleet, demo }: Omit<Overview, 'size' | 'clock'>, as: 'words' | 'glyphs'): Line {
  const label = (group: StateGroup, count: number): string =>
    group === 'waiting'
      ? `${count} need${count === 1 ? 's' : ''} you`
      : `${count} ${group}${group === 'error' && count > 1 ? 's' : ''}`;
  const parts = countByGroup(rows).map(([group, count]): Line => {
    const { glyph, style } = GROUP_LOOKS[group];
    return [span(as === 'words' ? `${glyph} ${label(group, count)}` : `${glyph}${count}`, style)];
  });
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

/** From naming every host to counting those in trouble. */
function hostChoices(hosts: readonly HostState[]): Line[] {
  const named = (some: readonly HostState[]): Line =>
    joined(
      some.map(({ name, link }) => [
        link === 'down' ? span(`${name} DOWN`, 'bad') : faint(`${name} ${link === 'up' ? 'ok' : link}`),
      ]),
      faint(' · '),
    );
  const troubled = hosts.filter(({ link }) => link !== 'up');
  const down = troubled.filter(({ link }) => link === 'down').length;
  if (troubled.length === 0) return [named(hosts), [faint('hosts ok')]];
  return [named(troubled), [down > 0 ? span(`${down} DOWN`, 'bad') : faint('connecting')]];
}
