// A store unlike any file: one file holds every session, and a cursor counts rows.
import { expect, test } from 'vitest';
import { scan } from '../../src/features/history/scan/index.ts';
import { Rewritten } from '../../src/store/store.ts';
import { optionsFor, sourceWith } from '../support/fleet.ts';
import { plainAgent, watching } from '../support/plain-agent.ts';

const PATH = '/home/user/.plain/sessions/all.db';
const prompt = (text) => ({ kind: 'prompt', text });

function store({ source }) {
  const transcripts = new Map();
  let table = {};
  return {
    transcripts,
    async update([{ path, file }]) {
      const before = table;
      table = JSON.parse((await source.read([{ path, offset: 0, length: file.size }]))[0]);
      const ids = Object.keys({ ...before, ...table }).filter((id) => before[id]?.length !== table[id]?.length);
      for (const id of ids) {
        if (table[id]) transcripts.set(id, { id, file: { ...file, size: 1 }, revision: `${table[id].length}` });
        else transcripts.delete(id);
      }
      return ids;
    },
    async *read({ id }, { after = 0 }) {
      if (after > table[id].length) throw new Rewritten();
      const records = table[id].map((record, offset) => ({ record, offset, length: 1 })).slice(after);
      yield { records, cursor: table[id].length };
    },
  };
}

const adapters = [plainAgent({ store })];
const holding = (table) => sourceWith({ '.plain/sessions/all.db': JSON.stringify(table) });

test('its sessions come, grow, are rewritten and go, each on its own', async () => {
  const source = holding({ a: [prompt('A')], b: [prompt('B')], c: [prompt('C'), prompt('Undone')], d: [prompt('D')] });
  const fleet = watching(source, { adapters });
  await fleet.settled();
  const byId = () => Object.fromEntries(fleet.state().sessions.map((state) => [state.id, state]));
  const untouched = byId().b;
  source.write(
    PATH,
    JSON.stringify({ a: [prompt('A'), prompt('More')], b: [prompt('B')], c: [prompt('C')], e: [prompt('E')] }),
  );
  await fleet.settled();
  const texts = Object.entries(byId()).map(([id, { session }]) =>
    [id, ...session.timeline.map(({ text }) => text)].join(),
  );
  expect(texts.sort((a, b) => a.localeCompare(b))).toEqual(['a,A,More', 'b,B', 'c,C', 'e,E']);
  expect(byId().b).toBe(untouched);
});

test('the drill-in, the export and the audit read through it', async () => {
  const table = { a: [prompt('One'), prompt('Two')], b: [prompt('B')] };
  const fleet = watching(holding(table), { adapters });
  await fleet.settled();
  const state = fleet.state().sessions.find(({ id }) => id === 'a');
  expect(await fleet.eventsAt(state, state.session.timeline[1].place)).toMatchObject([prompt('Two')]);
  const events = [];
  for await (const event of fleet.events(state)) events.push(event);
  expect(events).toMatchObject(table.a);
  const scanned = [];
  await scan(optionsFor(holding(table), { adapters }), { kind: 'audit' }, { onSession: ({ id }) => scanned.push(id) });
  expect(scanned.toSorted((a, b) => a.localeCompare(b))).toEqual(['a', 'b']);
});
