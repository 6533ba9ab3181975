import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { adapters } from '../../src/adapters/index.ts';
import { loadFleet } from '../../src/fleet/open.ts';
import { toRows } from '../../src/session/row.ts';
import { simulate, type SimulatedPane, type SimulatedProcess } from '../../src/machine/processes/simulate.ts';
import { MemorySource } from '../../src/machine/source/memory.ts';
import { unpack } from '../live/snapshot/pack.mjs';
import { contentOf } from './sqlite.ts';

const SNAPSHOTS = join(import.meta.dirname, '../../fixtures/snapshots');
const THREE_DAYS = 3 * 24 * 60 * 60 * 1000;

/** What the live tests saw at one moment. Without `processes` there is no /proc, and without `panes` no tmux. */
export interface Moment {
  name: string;
  now: number;
  truths: Record<string, unknown>[];
  env: Record<string, string>;
  folders: string[];
  files: { path: string; modifiedAt: number; content: string }[];
  processes?: SimulatedProcess[];
  machineId?: string;
  pidNamespace?: string;
  locks?: Record<string, number>;
  panes?: SimulatedPane[];
}

function momentsOf(scenario: string): Moment[] {
  return unpack(readFileSync(join(SNAPSHOTS, `${scenario}.json`), 'utf8'));
}

/** Every moment's `vendor/scenario/moment`. */
export function momentNames(): string[] {
  const files = readdirSync(SNAPSHOTS, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.json'));
  const scenarios = files.map((file) => file.replace(/\.json$/, '')).sort();
  return scenarios.flatMap((scenario) => momentsOf(scenario).map(({ name }) => `${scenario}/${name}`));
}

/** A copy of its own, free to alter. */
export function loadMoment(name: string): Moment {
  const [vendor, scenario, wanted] = name.split('/');
  const moment = momentsOf(`${vendor}/${scenario}`).find((each) => each.name === wanted);
  if (!moment) throw new Error(`no snapshot holds ${name}`);
  return moment;
}

export async function sourceAt(moment: Moment): Promise<MemorySource> {
  const source = new MemorySource({ home: moment.env.HOME, env: moment.env, uid: 0, now: () => moment.now });
  for (const folder of moment.folders) source.makeFolder(folder);
  for (const file of moment.files) source.write(file.path, await contentOf(file), file.modifiedAt);
  await simulate(source, moment);
  return source;
}

/** The rows that `--json` would print at a moment, once `alter` has changed it in place. */
export async function replay(...how: Parameters<typeof replayStates>) {
  return toRows(await replayStates(...how));
}

export async function replayStates(
  name: string,
  alter: (moment: Moment) => unknown = () => {},
  reshape?: (source: MemorySource, moment: Moment) => Promise<void>,
) {
  const moment = loadMoment(name);
  alter(moment);
  const source = await sourceAt(moment);
  await reshape?.(source, moment);
  return statesAt(moment, source);
}

export async function statesAt(moment: Moment, source: MemorySource, more = {}) {
  const hosts = [{ name: 'local', source }];
  const stalledAfter = Number(moment.env.FLEETWATCHER_STALLED_AFTER) * 1000 || undefined;
  const fleet = await loadFleet({ hosts, adapters, stalledAfter, since: THREE_DAYS, now: () => moment.now, ...more });
  fleet.close();
  return fleet.state().sessions;
}
