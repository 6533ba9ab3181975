import type { SessionState } from '../../session/state.ts';
import { needs } from '../../session/describe.ts';
import { clip, oneLine } from '../../text/clean.ts';
import type { Occasion } from './occasion.ts';

/** Each part is one line, with no control characters. */
export interface Notice {
  title: string;
  body: string;
  /** The two together. */
  line: string;
}

const HEADLINES = { request: 'needs you', error: 'failed', finish: 'finished' } as const;

export function noticeFor({ project, vendor, host, verdict, session }: SessionState, { kind }: Occasion): Notice {
  const place = host === 'local' ? project : `${project}@${host}`;
  const words = kind === 'finish' ? session.lastReply : needs(verdict, session.meta.cwd);
  const body = clip(oneLine(words ?? ''), 160);
  // The vendor comes first, since a terminal reads an OSC 9 that opens with a number as a command.
  const title = `${vendor} in ${clip(oneLine(place), 60)} ${HEADLINES[kind]}`;
  return { title, body, line: body ? `${title}: ${body}` : title };
}
