import type { FleetState, HostState, Outage, HomeState } from '../session/state.ts';
import { counted } from '../text/counts.ts';
import { DAY, HOUR, MINUTE, SECOND } from './clock.ts';
import { isNarrow, type Frame } from './frame.ts';
import { faint, fit, gap, span, type Line } from './line.ts';
import { located } from './paths.ts';
import { indented, wrapPassages, wrap, type Passage } from './wrap.ts';

const ADVICE_WIDTH = 31;
const MIN_LISTED_HOMES = 3;
const TIME_UNITS = [
  ['day', DAY],
  ['hour', HOUR],
  ['minute', MINUTE],
] as const;

export const olderSessions = ({ hosts }: FleetState): number =>
  hosts.flatMap(({ homes }) => homes).reduce((sum, { older }) => sum + older, 0);

/** Where sessions were looked for, and how to find those that are missing. Blank lines go first when room is short. */
export function firstRunLines({ fleet, size, since, homeVariables }: Frame, height: number): Line[] {
  const width = size.columns - 2;
  const everyHome = fleet.hosts.flatMap((host) =>
    host.homes.map((home) => ({ ...home, path: located(home.folder, host) })),
  );
  const homes = worthListing(everyHome);
  const vendors = [...new Set(homes.map(({ vendor }) => vendor))];
  const unlisted = new Set(everyHome.map(({ vendor }) => vendor)).size - vendors.length;
  const starters = unlisted > 0 ? [...vendors.slice(0, MIN_LISTED_HOMES), 'another agent'] : vendors;
  const pathWidth = Math.min(width / 2, Math.max(0, ...homes.map(({ path }) => span(path).width)) + 3);
  const pair = (left: Line, right: Line, at: number): Line[] =>
    isNarrow(size) ? [left, [gap(4), ...right]] : [[...fit(left, at - 1), gap(1), ...right]];
  const looked = homes.flatMap((home) => {
    const place = [gap(2), ...fit([span(home.vendor)], 9), span(home.path)];
    return pair(place, [faint(homeStatus(home, since))], 11 + Math.floor(pathWidth));
  });
  const others = unlisted > 0 ? [[gap(2), faint(`and found no folder of ${counted(unlisted, 'other agent')}`)]] : [];
  const advice = Object.entries({
    'Agents on another machine': 'fleetwatch --host devbox',
    'Sessions in another folder': `set ${either(homeVariables.slice(0, 2))}`,
    'Still missing a session': 'fleetwatch doctor',
  }).flatMap(([problem, remedy]) => pair([faint(problem)], [span(remedy)], ADVICE_WIDTH));
  const blocks = [
    ...fleet.hosts.map((host) =>
      host.outage ? wrapPassages(outagePassages(host, host.outage).slice(0, 2), width) : [],
    ),
    vendors.length > 0 ? wrap(`Start ${either(starters)} in any terminal. It will appear here.`, width) : [],
    looked.length > 0 ? [[span('Looked in', 'strong')], ...looked, ...others] : [],
    advice,
    [[faint('fleetwatch only reads these files.')]],
  ].filter((block) => block.length > 0);
  const spaced = blocks.flatMap((block) => [[], ...block]);
  return indented(spaced.length <= height ? spaced : blocks.flat());
}

/** Most people have two or three of the agents. Their homes are listed, with a few missing ones to show what is looked for. */
function worthListing<Home extends HomeState>(homes: readonly Home[]): Home[] {
  const missing = homes.filter(({ exists }) => !exists);
  const examples = missing.slice(0, Math.max(0, MIN_LISTED_HOMES - (homes.length - missing.length)));
  return homes.filter((home) => home.exists || examples.includes(home));
}

export function outagePassages({ name, transport }: HostState, { message, detail }: Outage): Passage[] {
  const { program = 'ssh', checkCommand = `ssh ${name} true` } = transport ?? {};
  return [
    detail ? { label: `${program} said`, text: detail } : { label: 'Cause', text: message },
    { label: 'Check with', text: checkCommand },
    { label: 'Meanwhile', text: 'The agents there may still be running. These rows are left out of the live counts.' },
  ];
}

function either(words: readonly string[]): string {
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} or ${words.at(-1)}` : words.join('');
}

function homeStatus({ exists, transcripts, older }: HomeState, since: number): string {
  if (!exists) return 'no such folder';
  if (transcripts === 0) return 'empty';
  if (older === 0) return `${counted(transcripts, 'file')}, none to show`;
  const [unit, length] = TIME_UNITS.find(([, ms]) => since % ms === 0) ?? ['second', SECOND];
  return `${counted(older, 'session')}, ${older > 1 ? 'all ' : ''}older than ${counted(since / length, unit)}`;
}
