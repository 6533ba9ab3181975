import { adapters } from '../../src/adapters/index.ts';
import { loadFleet } from '../../src/fleet/open.ts';
import { toRows } from '../../src/session/row.ts';
import { MemorySource } from '../../src/machine/source/memory.ts';

export function optionsFor(source, more = {}) {
  return { hosts: [{ name: 'local', source }], adapters, since: Infinity, now: Date.now, ...more };
}

/** A machine with these files, named from the user's home. */
export function sourceWith(files, more = {}) {
  const source = new MemorySource(more);
  for (const [path, content] of Object.entries(files)) source.write(`${source.machine.home}/${path}`, content);
  return source;
}

export async function statesOn(source, more) {
  const fleet = await loadFleet(optionsFor(source, more));
  fleet.close();
  return fleet.state().sessions;
}

export async function rowsOn(source, more) {
  return toRows(await statesOn(source, more));
}

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** What a vendor's store makes of a path below its home. */
export async function nameOf(adapter, path) {
  const store = adapter.store({ home: '/home', source: new MemorySource(), readSize: 1 });
  const [id] = await store.update([{ path: `/home/${path}`, file: { path: `/home/${path}` } }]);
  return id && { ...store.transcripts.get(id), file: undefined };
}
