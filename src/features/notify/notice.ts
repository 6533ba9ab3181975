import type { SessionState } from '../../session/state.ts';
import { needs } from '../../session/describe.ts';
import { clip, oneLine, withoutMarkdown } from '../../text/clean.ts';
import type { Occasion } from './occasion.ts';

/** Each part is one line, with no control characters. */
export interface Notice {
  title: string;
  body: string;
  /** The two together. */
  line: string;
}

const HEADLINES: Partial<Record<string, string>> = {
  request: 'needs you',
  error: 'failed',
  finish: 'finished',
  crashed: 'crashed',
  looping: 'is looping',
  stalled: 'has stalled',
  overlap: 'overlaps another session',
};

/** `label` is what the dashboard calls the session. */
export function noticeFor(
  { vendor, host, verdict, session, concerns }: SessionState,
  { kind, concern }: Occasion,
  label: string,
): Notice {
  const place = host === 'local' ? label : `${label}@${host}`;
  // After a failed test run, the reply's own account of itself is not what the user needs first.
  const caveat = concerns.find((each) => each.kind === 'failing' || each.kind === 'question');
  const words =
    concern?.text ??
    (kind === 'finish' ? (caveat?.text ?? withoutMarkdown(session.lastReply ?? '')) : needs(verdict, session.meta.cwd));
  const body = clip(oneLine(words ?? ''), 160);
  // The vendor comes first, since a terminal reads an OSC 9 that opens with a number as a command.
  const title = `${vendor} in ${clip(oneLine(place), 60)} ${HEADLINES[concern?.kind ?? kind]}`;
  return { title, body, line: body ? `${title}: ${body}` : title };
}
