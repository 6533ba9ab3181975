// What every adapter promises, tried on the transcripts that the real agents wrote in the live tests.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { adapters } from '../../src/adapters/index.ts';
import { watchFleet } from '../../src/fleet/open.ts';
import { applyEvent, applyForAudit, emptySession } from '../../src/session/fold.ts';
import { MemorySource } from '../../src/machine/source/memory.ts';
import { isObject, parseJson } from '../../src/store/json.ts';
import { isDatabase } from '../live/snapshot/database.mjs';
import { unpack } from '../live/snapshot/pack.mjs';
import { nameOf, optionsFor, statesOn } from '../support/fleet.ts';
import { contentOf } from '../support/sqlite.ts';

const SNAPSHOTS = join(import.meta.dirname, '../../fixtures/snapshots');
const SCENARIOS = join(import.meta.dirname, '../live/scenarios');
const STORIES = ['stories', 'concerns'].map((name) => join(import.meta.dirname, `../live/${name}.mjs`));
const HOME = '/home/dev';
const PATIENTLY = { timeout: 60_000, interval: 20 };

const textsIn = (folder, prefix = '') =>
  readdirSync(folder).flatMap((name) => (name.startsWith(prefix) ? readFileSync(join(folder, name), 'utf8') : []));
const throughJson = (value) => JSON.parse(JSON.stringify(value));

/** The files at the end of each scenario, all in one home. */
async function storeOf(adapter) {
  const ends = textsIn(join(SNAPSHOTS, adapter.vendor)).map((text) => unpack(text).at(-1));
  if (keepsDatabase(adapter)) return databasesOf(adapter, ends);
  const files = [...new Map(ends.flatMap((moment) => moment.files.map((file) => [file.path, file]))).values()];
  const home = `${adapter.home({ home: HOME, env: {} })}/`;
  const names = await Promise.all(
    files.map(async ({ path }) => path.startsWith(home) && nameOf(adapter, path.slice(home.length))),
  );
  const transcripts = files.flatMap(({ path, content }, at) => {
    const name = names[at];
    if (!name) return [];
    const records = (name.format ? [content] : content.split('\n')).map(parseJson).filter(isObject);
    return { ...name, path, bytes: Buffer.from(content), records };
  });
  const newSource = () => {
    const source = new MemorySource({ home: HOME, env: {} });
    for (const { path, content, modifiedAt } of files) source.write(path, content, modifiedAt);
    return source;
  };
  return { transcripts, newSource };
}

const keepsDatabase = ({ folders }) => isDatabase(folders[0]);

/** Each scenario has a database of its own at one path, and only the store can tell its records apart. */
async function databasesOf(adapter, moments) {
  const transcripts = [];
  for (const recorded of moments.flatMap(({ files }) => files.filter(({ path }) => isDatabase(path)))) {
    const [source, { path }] = [new MemorySource(), recorded];
    source.write(path, await contentOf(recorded));
    const store = adapter.store({ home: adapter.home({ home: HOME, env: {} }), source, readSize: 2 ** 20 });
    await store.update([{ path, file: (await source.stat([path]))[0] }]);
    for (const transcript of store.transcripts.values()) {
      const records = [];
      for await (const batch of store.read(transcript, {})) records.push(...batch.records.map(({ record }) => record));
      transcripts.push({ id: transcript.id, path, records: throughJson(records) });
    }
  }
  return { transcripts, newSource: () => new MemorySource() };
}

function sessionsByKey(states) {
  const withChildren = (state) => [[state.key, throughJson(state.session)], ...state.subagents.flatMap(withChildren)];
  return Object.fromEntries(states.flatMap(withChildren));
}

/** A copy of `value` in which the part that `route` leads to is `replacement`. */
function mutated(value, [step, ...route], replacement) {
  const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
  if (step === undefined || keys.length === 0) return replacement;
  const key = keys[step % keys.length];
  const part = mutated(value[key], route, replacement);
  return Array.isArray(value) ? value.with(Number(key), part) : { ...value, [key]: part };
}

const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(undefined, null, '', '__proto__', 'constructor', -1, 1e300, [], [null], {}),
);
const mutation = fc.record({ route: fc.array(fc.nat(), { minLength: 1, maxLength: 6 }), replacement: oddValue });
const mutations = fc.array(mutation, { minLength: 1, maxLength: 40, size: 'max' });
const damaged = (records, changes) =>
  records.map((record, at) => {
    const { route, replacement } = changes[at % changes.length];
    return throughJson(mutated(record, route, replacement));
  });

describe.for(adapters)('$vendor', async (adapter) => {
  const { transcripts, newSource } = await storeOf(adapter);
  const source = newSource();
  const anyTranscript = fc.nat({ max: transcripts.length - 1 }).map((at) => transcripts[at]);
  const open = ({ id, path }) => adapter.open({ id, path }, source);
  const eventsOf = async (transcript, records = transcript.records) => {
    const state = await open(transcript);
    return records.flatMap((record) => adapter.read(record, state));
  };

  const appends = { timeout: 180_000, skip: keepsDatabase(adapter) || transcripts.every(({ format }) => format) };
  test('gives the same sessions however the bytes are split into appends', appends, async () => {
    const whole = await statesOn(source, { adapters: [adapter] });
    const shown = new Set(whole.flatMap((state) => [state, ...state.subagents]).map((state) => state.transcript));
    const appended = transcripts.filter(({ path, format }) => shown.has(path) && !format);
    expect(appended.length).toBeGreaterThan(5);

    const growing = newSource();
    for (const { path } of appended) growing.write(path, '');
    const readUpTo = new Map();
    const read = growing.read.bind(growing);
    growing.read = async (ranges) => {
      const answers = await read(ranges);
      ranges.forEach(({ path, offset }, at) =>
        readUpTo.set(path, Math.max(readUpTo.get(path) ?? 0, offset + (answers[at].length ?? 0))),
      );
      return answers;
    };
    // Half of the cuts fall anywhere, and half just before a line feed.
    const cuts = appended.map(({ bytes }) =>
      fc
        .sample(fc.noBias(fc.nat({ max: bytes.length })), 8)
        .map((cut, at) => (at % 2 ? cut : Math.max(cut, bytes.indexOf('\n', cut))))
        .concat(0, bytes.length)
        .sort((a, b) => a - b),
    );

    const fleet = watchFleet(optionsFor(growing, { adapters: [adapter] }));
    try {
      await fleet.settled();
      for (let round = 1; round < cuts[0].length; round++) {
        appended.forEach(({ path, bytes }, at) =>
          growing.append(path, bytes.subarray(cuts[at][round - 1], cuts[at][round])),
        );
        await vi.waitUntil(
          () => appended.every(({ path }, at) => (readUpTo.get(path) ?? 0) >= cuts[at][round]),
          PATIENTLY,
        );
      }
      await vi.waitFor(() => expect(sessionsByKey(fleet.state().sessions)).toEqual(sessionsByKey(whole)), PATIENTLY);
    } finally {
      fleet.close();
    }
  });

  test('gives the same events when its state goes through JSON before every record', async () => {
    for (const transcript of transcripts) {
      let state = await open(transcript);
      const events = transcript.records.flatMap((record) => adapter.read(record, (state = throughJson(state))));
      expect(throughJson(events)).toEqual(throughJson(await eventsOf(transcript)));
    }
  });

  test('neither it nor the fold throws on damaged records, from any point in a file', async () => {
    const property = fc.asyncProperty(
      anyTranscript,
      mutations,
      fc.nat({ max: 10 }),
      async (transcript, changes, from) => {
        const records = damaged(transcript.records.slice(from), changes);
        const session = emptySession();
        for (const event of await eventsOf(transcript, records)) applyEvent(session, event);
        expect(records.map((record) => typeof adapter.recognises(record))).not.toContain('undefined');
      },
    );
    await fc.assert(property, { numRuns: 100 });
  });

  test("the audit's short fold finds what the whole one does", async () => {
    const audited = (events, apply) => {
      const session = emptySession();
      for (const event of events) apply(session, event);
      const { meta, reads, lastEventAt, badLines, warning } = session;
      return { meta, reads, lastEventAt, badLines, warning };
    };
    const check = async (transcript, records) => {
      const events = await eventsOf(transcript, records);
      expect(audited(events, applyForAudit)).toEqual(audited(events, applyEvent));
    };
    for (const transcript of transcripts) await check(transcript, transcript.records);
    await fc.assert(
      fc.asyncProperty(anyTranscript, mutations, (transcript, changes) =>
        check(transcript, damaged(transcript.records, changes)),
      ),
      { numRuns: 40 },
    );
  });

  test('finds no words and no calls in arbitrary objects', async () => {
    const objects = fc.array(
      fc.dictionary(fc.constantFrom('type', 'data', 'payload', 'message', 'id', 'params'), oddValue),
    );
    const property = fc.asyncProperty(objects, async (records) => {
      const events = await eventsOf(transcripts[0], throughJson(records));
      expect(events.filter(({ kind }) => ['prompt', 'reply', 'call'].includes(kind))).toEqual([]);
    });
    await fc.assert(property);
  });

  test('skips only lines that give no events and leave its state alone', async () => {
    const check = async (transcript, records) => {
      const [every, skipping] = [await open(transcript), await open(transcript)];
      const kept = records.filter(
        (record) => !adapter.skips?.(Buffer.from(JSON.stringify(record)).toString('latin1', 0, 256)),
      );
      expect(kept.flatMap((record) => adapter.read(record, skipping))).toEqual(
        records.flatMap((record) => adapter.read(record, every)),
      );
      expect(skipping).toEqual(every);
    };
    for (const transcript of transcripts) await check(transcript, transcript.records);
    await fc.assert(
      fc.asyncProperty(anyTranscript, mutations, (transcript, changes) =>
        check(transcript, damaged(transcript.records, changes)),
      ),
      { numRuns: 40 },
    );
  });

  test.skipIf(!adapter.urgentRecords)(
    'takes every record that ends a turn or asks something to be urgent',
    async () => {
      const urgent = [];
      for (const transcript of transcripts) {
        const state = await open(transcript);
        const isUrgent = (event) =>
          (event.kind === 'turn' && event.phase !== 'started') ||
          (event.kind === 'call' && ['question', 'proposal'].includes(event.action.type));
        urgent.push(...transcript.records.filter((record) => adapter.read(record, state).some(isUrgent)));
      }
      expect(urgent.length).toBeGreaterThan(20);
      expect(urgent.filter((record) => !adapter.urgentRecords.test(JSON.stringify(record)))).toEqual([]);
    },
  );

  test("gives as the user's words only what a scenario typed", async () => {
    const typed = [...STORIES.map((path) => readFileSync(path, 'utf8')), ...textsIn(SCENARIOS, adapter.vendor)].join(
      '\n',
    );
    const events = (await Promise.all(transcripts.map((transcript) => eventsOf(transcript)))).flat();
    const prompts = events.filter(({ kind }) => kind === 'prompt').map(({ text }) => text);
    expect(prompts.length).toBeGreaterThan(5);
    expect(prompts.filter((text) => !["'", '"', '`'].some((quote) => typed.includes(quote + text + quote)))).toEqual(
      [],
    );
  });
});
