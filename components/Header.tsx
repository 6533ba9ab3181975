import type { ReactElement } from 'react';
import { type HostState, warningsOf } from '../src/session/state.ts';
import { timeOfDay } from '../src/view/clock.ts';
import { hasRemote, isShort, type Frame } from '../src/view/frame.ts';
import { historyLines } from '../src/view/history/away.ts';
import { todayLine } from '../src/view/history/spending.ts';
import { cut, faint, firstFitting, gap, joined, span, widthOf, type Line } from '../src/view/line.ts';
import { countsLine, limitsLine } from '../src/view/overview.ts';
import { Lines, Spread } from './layout.tsx';

export interface HeaderPlan {
  left: Line;
  right: Line;
  below: Line[];
  width: number;
  height: number;
}

const MAX_OUTAGE_LINES = 3;

/** The counts, the hosts, the rate limits and the time, then a line for each host that is down. */
export const Header = ({ header: { left, right, below, width } }: { header: HeaderPlan }): ReactElement => (
  <>
    <Spread left={left} right={right} width={width} />
    <Lines lines={below} />
  </>
);

/** Each part has longer and shorter wordings, and takes the longest that fits beside the others. */
export function planHeader(frame: Frame): HeaderPlan {
  const { fleet, size, clock } = frame;
  const width = size.columns - 1;
  const corner = [faint(isShort(size) ? '? keys' : timeOfDay(clock.now))];
  const hosts = hasRemote(fleet) ? hostWordings(fleet.hosts) : [[]];
  const isAllUp = fleet.hosts.every(({ link }) => link === 'up');
  const shortest = isShort(size) && isAllUp ? corner : (hosts.at(-1) ?? []);
  const rights = [...hosts.map((line) => joined([line, corner], gap(3))), shortest];
  const least = widthOf(firstFitting(rights.slice(-2), width / 2));
  const left = firstFitting([countsLine(frame, 'words'), countsLine(frame, 'glyphs')], width - least - 2);
  const today = todayLine(fleet.sessions, frame.since, clock);
  const room = width - widthOf(left) - 2;
  const withToday = rights
    .slice(0, -1)
    .map((line) => joined([today, line], gap(3)))
    .find((line) => widthOf(line) <= room);
  // Hosts that are all well need not push a count off the screen.
  const right = withToday ?? firstFitting(isAllUp && !isShort(size) ? [...rights, []] : rights, room);

  const limits = (['long', 'medium', 'short'] as const).map((wording) => limitsLine(fleet.sessions, clock, wording));
  const between = width - widthOf(left) - widthOf(right) - 6;
  const inline = limits.slice(0, isShort(size) ? 3 : 1).find((line) => widthOf(line) <= between);
  const spending = withToday ? limits : [...limits.map((line) => joined([today, line], gap(3))), ...limits];
  const ownLine = inline || isShort(size) ? [] : firstFitting(spending, width - 1);
  // The filter outlasts a restart, so it must not be possible to forget it.
  const filterLine = frame.filter
    ? [cut([span(` Showing only: ${frame.filter}`, 'strong'), span('  F changes this')], width)]
    : [];
  const below = [
    ...(ownLine.length > 0 ? [[gap(1), ...ownLine]] : []),
    ...outageLines(frame),
    ...warningLines(frame),
    ...filterLine,
    ...historyLines(frame),
  ];
  return { left, right: joined([inline ?? [], right], gap(3)), below, width, height: 1 + below.length };
}

/** From naming every host to counting those in trouble. */
function hostWordings(hosts: readonly HostState[]): Line[] {
  const status = ({ name, link }: HostState): Line => [
    link === 'down' ? span(`${name} DOWN`, 'bad') : faint(`${name} ${link === 'up' ? 'ok' : link}`),
  ];
  const troubled = hosts.filter(({ link }) => link !== 'up');
  const down = troubled.filter(({ link }) => link === 'down').length;
  if (troubled.length === 0) return [joined(hosts.map(status), faint(' · ')), [faint('hosts ok')]];
  return [joined(troubled.map(status), faint(' · ')), [down > 0 ? span(`${down} DOWN`, 'bad') : faint('connecting')]];
}

/** One line, however many there are: `doctor` lists them all. */
function warningLines({ fleet, size }: Frame): Line[] {
  const [first, ...more] = fleet.hosts.flatMap(warningsOf);
  const count = more.length > 0 ? `(1 of ${more.length + 1}) ` : '';
  return first === undefined ? [] : [cut([span(` ! ${count}${first}`, 'bad')], size.columns)];
}

function outageLines({ fleet, clock, size }: Frame): Line[] {
  const down = fleet.hosts.flatMap(({ name, outage }) => (outage ? [{ name, ...outage }] : []));
  const warning = (...wordings: string[]): Line => {
    const lines = wordings.map((text) => [span(` ! ${text}`, 'bad')]);
    return cut(firstFitting(lines, size.columns), size.columns);
  };
  if (down.length > (isShort(size) ? 1 : MAX_OUTAGE_LINES)) {
    return [warning(`${down.length} hosts are down: ${down.map(({ name }) => name).join(', ')}. r tries now.`)];
  }
  return down.map(({ name, since, message, nextTryAt }) => {
    const next = nextTryAt === undefined ? 'r tries again' : `Next try in ${clock.countdown(nextTryAt)}; r tries now`;
    return warning(
      `${name} has not answered since ${clock.moment(since)} (${message}). ${next}.`,
      `${name}: ${message}. ${next}.`,
      `${name}: ${message}`,
    );
  });
}
