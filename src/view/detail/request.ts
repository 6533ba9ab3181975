import type { SessionState } from '../../session/state.ts';
import type { Action } from '../../session/events.ts';
import { counted } from '../../text/counts.ts';
import { memoised } from '../../text/memo.ts';
import { actionPassages, actionText, field } from '../action.ts';
import type { Line } from '../line.ts';
import { layOut, type Passage } from '../wrap.ts';
import type { Pane } from './pane.ts';

const actionLines = memoised((action: Action, cwd: string | undefined, width: number) =>
  layOut(actionPassages(action, cwd), width),
);

const contextLines = memoised((state: SessionState, summary: string | undefined, width: number): Line[] => {
  const { verdict, session } = state;
  const resting = verdict.state === 'idle' || verdict.state === 'done';
  const passages = [
    ...(verdict.error ? [{ text: verdict.error, style: 'bad' } as const] : []),
    ...(verdict.request?.action ? field('Its reason', verdict.request.reason) : plain(verdict.request?.reason)),
    ...(resting ? plain(session.lastReply) : []),
    ...field('Summary', summary),
    ...field('You said', session.lastPrompt),
    ...(resting ? [] : field('It last said', session.lastReply)),
    ...field('Evidence', verdict.evidence),
    ...warnings(state),
  ];
  return layOut(passages, width);
});

const plain = (text: string | undefined): Passage[] => (text?.trim() ? [{ text: text.trim() }] : []);

/** What the session asks, runs or last said, never cut, and what lies behind it. `more` goes at the end. */
export function requestPane(state: SessionState, summary: string | undefined, more: Line[], width: number): Pane {
  const { request, running } = state.verdict;
  const action = request?.action ?? running;
  const lines = [
    ...(action ? actionLines(action, state.session.meta.cwd, width - 2) : []),
    ...contextLines(state, summary, width - 2),
    ...more,
  ];
  const items = lines.map((line, index) => ({ id: String(index), draw: () => [line] }));
  return { section: 'request', title: titleOf(state), items, scrolls: true };
}

function titleOf({ verdict, session }: SessionState): string {
  if (verdict.state === 'waiting') return 'Request, in full';
  if (verdict.state === 'error') return 'Error';
  if (verdict.state === 'active') return verdict.running ? 'Under way' : 'Thinking';
  return session.lastReply ? 'Last reply' : 'No reply yet';
}

export function warnings({ session, complete, stale }: SessionState): Passage[] {
  const texts = [
    stale && 'Its host is not answering. This is how it was last seen.',
    !complete && 'Still reading its history, so the counts are partial.',
    session.warning,
    session.badLines > 0 && `${counted(session.badLines, 'line')} of its transcript could not be read.`,
  ];
  return texts.flatMap((text) => (text ? field('Note', text) : []));
}

/** The request, else the last reply. */
export function copyable({ verdict, session }: SessionState): { what: string; text: string } | undefined {
  const { action, reason } = verdict.request ?? {};
  const request = action ? actionText(action, session.meta.cwd) : reason;
  if (request) return { what: 'the request', text: request };
  return session.lastReply ? { what: 'the last reply', text: session.lastReply } : undefined;
}
