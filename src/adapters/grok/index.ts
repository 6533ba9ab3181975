import type { Adapter } from '../adapter.ts';
import { homeOf } from './holders.ts';
import { observe } from './observe.ts';
import { skips, read, updateIn } from './records/index.ts';
import { type GrokState, openTranscript } from './records/state.ts';

const TRANSCRIPT = /^sessions\/[^/]+\/([^/]+)\/updates\.jsonl$/;

export const grok: Adapter<GrokState> = {
  vendor: 'grok',
  homeVariable: 'GROK_HOME',
  home: homeOf,
  folders: ['sessions'],
  identify(path) {
    const id = TRANSCRIPT.exec(path)?.[1];
    return id === undefined ? undefined : { id };
  },
  recognises: (record) => typeof updateIn(record).sessionUpdate === 'string',
  open: openTranscript,
  read,
  skips,
  observe,
  resume: (id) => ['grok', '--resume', id],
  demo: async () => (await import('./demo.ts')).demo,
};
