// Lists the scenarios: those of each file in a folder, and the common stories for each driver that has no such file.
import { readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { stories } from './stories.mjs';

export const SCENARIOS = join(import.meta.dirname, 'scenarios');
const DRIVERS = join(import.meta.dirname, 'drivers');

const modulesIn = (folder) => readdirSync(folder).filter((name) => name.endsWith('.mjs'));

/** A module's scenarios by name, and the agents that they need: by default the one that begins the file's name. */
export async function loadScenarios(path) {
  const module = await import(path);
  return {
    scenarios: module.default ?? stories(module.driver),
    agents: module.agents ?? [basename(path, '.mjs').split('-')[0]],
  };
}

/** Every scenario whose name starts with one of `filters`, or all if there are none. */
export async function listScenarios(folder, filters) {
  const files = new Map();
  for (const each of folder === SCENARIOS ? [DRIVERS, folder] : [folder])
    for (const file of modulesIn(each)) files.set(basename(file, '.mjs'), resolve(each, file));

  const listed = [];
  for (const group of [...files.keys()].sort((a, b) => a.localeCompare(b))) {
    const path = files.get(group);
    const { scenarios, agents } = await loadScenarios(path);
    listed.push(...Object.keys(scenarios).map((key) => ({ name: `${group}/${key}`, path, key, agents })));
  }
  return listed.filter(({ name }) => filters.length === 0 || filters.some((filter) => name.startsWith(filter)));
}
