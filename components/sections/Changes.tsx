import type { CheckoutReview, ReviewedFile } from '../../src/features/review/checkout.ts';
import type { PullRequest } from '../../src/features/review/pull-request.ts';
import type { SessionState } from '../../src/session/state.ts';
import { counted } from '../../src/text/counts.ts';
import { editedName, lineCounts } from '../../src/view/action.ts';
import { brief } from '../../src/view/activity.ts';
import { cut, faint, span, type Line } from '../../src/view/line.ts';
import { pathLine } from '../../src/view/paths.ts';
import { checkoutSummary, pullRequestLine, sharedLine, testsLine } from '../../src/view/review.ts';
import { sum } from '../../src/view/window.ts';
import { Cells, Spread, StyledText } from '../layout.tsx';
import type { SectionContent, SectionContext, SectionDefinition, SectionItem } from './Section.tsx';

const CHANGE_LETTERS = { add: 'A', update: 'M', delete: 'D' };
const LABEL_WIDTH = 7;
const COUNTS_WIDTH = 11;
const MAX_PATH_WIDTH = 60;

/** What git says of the session's checkout. With none, the edits that the transcript records. */
export const changesSection: SectionDefinition = {
  name: 'changes',
  column: 'right',
  content(context) {
    const { checkout, pullRequest, problem } = context.frame.reviewOf?.(context.row.state) ?? {};
    if (checkout) return fromGit(context, checkout, pullRequest);
    const content = fromTranscript(context.row.state);
    if (!problem) return content;
    return {
      ...content,
      items: [factItem('git', [span(`${problem}; these are from the transcript`, 'warning')]), ...content.items],
    };
  },
};

function fromGit(
  { row: { state }, frame }: SectionContext,
  checkout: CheckoutReview,
  pullRequest: PullRequest | undefined,
): SectionContent {
  const { files, commits } = checkout;
  const shared = sharedLine(state, frame.rows);
  const facts = [
    factItem('branch', [span(checkoutSummary(checkout))]),
    ...(files.length > 0 ? [factItem('tests', testsLine(state, checkout))] : []),
    ...(shared ? [factItem('shared', shared)] : []),
    ...(pullRequest ? [factItem('PR', pullRequestLine(pullRequest), pullRequestDetails(pullRequest))] : []),
  ];
  const made = commits.map(({ hash, subject }): SectionItem => ({
    ...commitItem(hash, subject),
    open: () => ({ kind: 'diff', title: `${hash.slice(0, 7)} ${brief(subject)}`, of: { hash } }),
  }));
  const total = (count: 'added' | 'removed'): number => sum(files.map((file) => file[count] ?? 0));
  const note = files.length > 0 ? `${counted(files.length, 'file')}, +${total('added')} -${total('removed')}` : '';
  const items = [...facts, ...files.map(fileItem), ...made];
  return { title: 'Changes', note, items, restsAt: Math.min(facts.length, items.length - 1) };
}

/** Enter shows the line uncut, and then `more`. */
const factItem = (label: string, line: Line, more: string[] = []): SectionItem => ({
  id: `fact ${label}`,
  draw: (width) => <StyledText line={cut([faint(label.padEnd(LABEL_WIDTH)), ...line], width)} />,
  open: () => ({
    kind: 'text',
    title: label,
    passages: [line.map(({ text }) => text).join(''), ...more].map((text) => ({ text })),
  }),
});

const pullRequestDetails = ({ title, url, checks }: PullRequest): string[] => [
  title,
  url,
  '',
  ...checks.map(({ name, result }) => `${result.padEnd(8)}${name}`),
];

function fileItem(file: ReviewedFile): SectionItem {
  const { path, renamedFrom, letter, added, removed, status } = file;
  const name = renamedFrom ? `${renamedFrom} → ${path}` : path;
  return {
    id: path,
    draw(width) {
      const statusWidth = 'not committed'.length;
      const nameWidth = Math.max(0, Math.min(MAX_PATH_WIDTH, width - COUNTS_WIDTH - statusWidth - 4));
      const cells = [
        { line: [span(letter)], width: 2 },
        { line: pathLine(name, nameWidth), width: nameWidth },
        { line: lineCounts(added, removed), width: COUNTS_WIDTH, alignRight: true as const },
        { line: [span(status, status === 'committed' ? 'faint' : 'plain')], width: statusWidth, gap: 2 },
      ];
      return <Cells cells={cells} />;
    },
    open: () => ({ kind: 'diff', title: name, of: file }),
  };
}

const commitItem = (hash: string, subject: string): SectionItem => ({
  id: hash,
  draw: (width) => <StyledText line={cut([span(`${hash.slice(0, 7)} `, 'busy'), span(brief(subject))], width)} />,
  open: () => ({ kind: 'text', title: `commit ${hash}`, passages: [{ text: subject }] }),
});

function fromTranscript({ session }: SessionState): SectionContent {
  const { changedFiles, commits, timeline, meta } = session;
  const files = Object.entries(changedFiles).map(([path, { change, movedTo, added, removed }]): SectionItem => {
    const name = editedName(path, movedTo, meta.cwd);
    return {
      id: path,
      draw: (width) => (
        <Spread
          left={[faint(`${CHANGE_LETTERS[change]} `), span(name)]}
          right={lineCounts(added, removed)}
          width={width}
        />
      ),
      open: () => ({ kind: 'entries', title: name, path, entries: timeline.filter(({ kind }) => kind === 'edit') }),
    };
  });
  const made = commits.map(({ hash, subject }) => commitItem(hash, subject));
  const note = [files[0] && `${counted(files.length, 'file')} changed`, made[0] && counted(made.length, 'commit')];
  return { title: 'Changes', note: note.filter(Boolean).join(', '), items: [...made, ...files] };
}
