import { optionsFor } from './fleet.ts';
import { watchFleet } from '../../src/fleet/open.ts';
import { jsonDocument } from '../../src/store/document.ts';
import { fileStore } from '../../src/store/files.ts';
import { onTestFinished } from 'vitest';

/** A vendor whose records are simply events, for testing the fleet apart from any real format. */
export function plainAgent(more = {}) {
  return {
    vendor: 'plain',
    homeVariable: 'PLAIN_HOME',
    home: (user) => `${user.home}/.plain`,
    folders: ['sessions', 'archive'],
    store: fileStore((path) => {
      const [, folder, id, ending] =
        /^(sessions|archive)\/(?:.*\/)?([^/.]+)\.(jsonl|jsonl\.zst|json)$/.exec(path) ?? [];
      return id
        ? { id, rank: `${folder}${ending === 'jsonl' ? 1 : 0}`, format: ending === 'json' ? jsonDocument() : undefined }
        : undefined;
    }),
    recognises: (record) => 'kind' in record || 'events' in record,
    open: () => ({}),
    read: (record) => record.events ?? (record.kind ? [{ ...record }] : []),
    observe: async () => ({ sessions: new Map(), others: { holder: 'unknown', because: 'no process can be seen' } }),
    ...more,
  };
}

/** Watches a source until the test ends. */
export function watching(source, more = {}) {
  const fleet = watchFleet(optionsFor(source, { adapters: [plainAgent()], refreshEvery: 20, ...more }));
  onTestFinished(fleet.close);
  return fleet;
}

/** About a kilobyte of finished call. */
export const filler = (count) =>
  Array.from({ length: count }, (_, at) => [
    { kind: 'call', id: `c${at}`, action: { type: 'read', path: `/src/${at % 7}.ts` } },
    { kind: 'result', id: `c${at}`, outcome: 'ok', output: 'x'.repeat(900) },
  ]).flat();
