import { counted } from '../../src/text/counts.ts';
import { editedName, lineCounts } from '../../src/view/action.ts';
import { brief } from '../../src/view/activity.ts';
import { faint, span } from '../../src/view/line.ts';
import { Spread, StyledText } from '../layout.tsx';
import type { SectionDefinition, SectionItem } from './Section.tsx';

const CHANGE_LETTERS = { add: 'A', update: 'M', delete: 'D' };

export const changesSection: SectionDefinition = {
  name: 'changes',
  column: 'right',
  content({ row }) {
    const { changedFiles, commits, timeline, meta } = row.state.session;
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
    const made = commits.map(({ hash, subject }): SectionItem => ({
      id: hash,
      draw: () => <StyledText line={[span(`${hash.slice(0, 7)} `, 'busy'), span(brief(subject))]} />,
      open: () => ({ kind: 'text', title: `commit ${hash}`, passages: [{ text: subject }] }),
    }));
    const note = [files[0] && `${counted(files.length, 'file')} changed`, made[0] && counted(made.length, 'commit')];
    return { title: 'Changes', note: note.filter(Boolean).join(', '), items: [...made, ...files] };
  },
};
