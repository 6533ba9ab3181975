import type { Action } from '../../src/session/events.ts';
import type { SessionState } from '../../src/session/state.ts';
import { memoised } from '../../src/text/memo.ts';
import { actionPassages, field, replyField } from '../../src/view/action.ts';
import { concernFields, warnings } from '../../src/view/facts.ts';
import type { Line } from '../../src/view/line.ts';
import { answerableLines } from '../../src/view/request.ts';
import { wrapPassages, type Passage } from '../../src/view/wrap.ts';
import { StyledText } from '../layout.tsx';
import { UNLIMITED_WIDTH, type SectionDefinition } from './Section.tsx';

/** What the session asks, runs or last said, never cut, and the evidence for its state. */
export const requestSection: SectionDefinition = {
  name: 'request',
  content({ row: { state }, frame, width, facts }) {
    const action = state.verdict.request?.action ?? state.verdict.running;
    const lines = [
      ...(answerableLines(state, width) ?? (action ? actionLines(action, state.session.meta.cwd, width) : [])),
      ...contextLines(state, frame.summaryOf(state), width),
      ...facts,
    ];
    const items = lines.map((line, index) => ({ id: String(index), draw: () => <StyledText line={line} /> }));
    return { title: titleOf(state), items, scrolls: true, showsEmpty: true };
  },
};

/** In a pipe, where there is no width to wrap to, Markdown stays as it was written. */
const wrapText = (passages: Passage[], width: number): Line[] =>
  wrapPassages(
    width < UNLIMITED_WIDTH ? passages : passages.map((passage) => ({ ...passage, render: undefined })),
    width,
  );

const actionLines = memoised((action: Action, cwd: string | undefined, width: number) =>
  wrapText(actionPassages(action, cwd), width),
);

const contextLines = memoised((state: SessionState, summary: string | undefined, width: number) => {
  const { verdict, session } = state;
  const isResting = verdict.state === 'idle' || verdict.state === 'done';
  const passages: Passage[] = [
    ...field(undefined, verdict.error, 'bad'),
    ...(verdict.request?.answerId ? [] : field(verdict.request?.action && 'Its reason', verdict.request?.reason)),
    ...concernFields(state),
    ...(isResting ? replyField(undefined, session.lastReply) : []),
    ...field('Summary', summary),
    ...field('You said', session.lastPrompt),
    ...(isResting ? [] : replyField('It last said', session.lastReply)),
    ...field('Evidence', verdict.evidence),
    ...warnings(state),
  ];
  return wrapText(passages, width);
});

function titleOf({ verdict, session }: SessionState): string {
  if (verdict.state === 'waiting') return 'Request, in full';
  if (verdict.state === 'error') return 'Error';
  if (verdict.state === 'active') return verdict.running ? 'Under way' : 'Thinking';
  return session.lastReply ? 'Last reply' : 'No reply yet';
}
