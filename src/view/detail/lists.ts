// The drill-in's plain lists: the plan, what has changed, and the subagents.
import type { SessionState } from '../../session/state.ts';
import type { Todo } from '../../session/events.ts';
import { counted } from '../../text/counts.ts';
import { editedName } from '../action.ts';
import { badge } from '../badge.ts';
import type { Clock } from '../clock.ts';
import { brief, activityLine, progress } from '../activity.ts';
import { faint, fit, gap, span, spread, type Style } from '../line.ts';
import { labelLine } from '../labels.ts';
import { descendants, type ListRow } from '../rows.ts';
import { sinceOf } from '../display-state.ts';
import type { Item, Pane } from './pane.ts';
import { lineCounts } from './timeline.ts';

const TODO_LOOKS: Record<Todo['status'], { glyph: string; style: Style }> = {
  completed: { glyph: '✓', style: 'faint' },
  in_progress: { glyph: '▸', style: 'strong' },
  pending: { glyph: '·', style: 'plain' },
};
const CHANGE_LETTERS = { add: 'A', update: 'M', delete: 'D' };

export function planPane({ session: { todos } }: SessionState): Pane {
  const title = `Plan ${progress(todos)}`;
  const passages = todos.map(({ text, status }) => ({
    text: `${TODO_LOOKS[status].glyph} ${text}`,
    style: TODO_LOOKS[status].style,
    hangs: true,
  }));
  const items = passages.map(({ text, style }, index): Item => ({
    id: String(index),
    draw: () => [[span(brief(text), style)]],
    open: () => ({ kind: 'text', title, passages }),
  }));
  return { section: 'plan', title, items, rest: todos.findIndex(({ status }) => status !== 'completed') };
}

export function changesPane({ session }: SessionState): Pane {
  const { changedFiles, commits, timeline, meta } = session;
  const files = Object.entries(changedFiles).map(([path, { change, movedTo, added, removed }]): Item => {
    const name = editedName(path, movedTo, meta.cwd);
    return {
      id: path,
      draw: (width) => [spread([faint(`${CHANGE_LETTERS[change]} `), span(name)], lineCounts(added, removed), width)],
      open: () => ({ kind: 'entries', title: name, path, entries: timeline.filter(({ kind }) => kind === 'edit') }),
    };
  });
  const made = commits.map(({ hash, subject }): Item => ({
    id: hash,
    draw: () => [[span(`${hash.slice(0, 7)} `, 'busy'), span(brief(subject))]],
    open: () => ({ kind: 'text', title: `commit ${hash}`, passages: [{ text: subject }] }),
  }));
  const note = [
    files.length > 0 && `${counted(files.length, 'file')} changed`,
    made.length > 0 && counted(made.length, 'commit'),
  ];
  return { section: 'changes', title: 'Changes', note: note.filter(Boolean).join(', '), items: [...made, ...files] };
}

export function subagentsPane(parent: ListRow, clock: Clock): Pane {
  const items = descendants({ ...parent, depth: -1 }).map(({ state, display, name, depth }): Item => ({
    id: state.key,
    draw: (width) => {
      const nameWidth = Math.min(32, Math.floor(width / 3));
      const label = [badge(display), gap(1), ...fit(labelLine({ name, depth }, nameWidth, 'plain'), nameWidth), gap(1)];
      return [
        spread([...label, ...activityLine(state, width)], [faint(`${display} ${clock.age(sinceOf(state))}`)], width),
      ];
    },
    open: () => ({ kind: 'session', key: state.key }),
  }));
  return { section: 'subagents', title: 'Subagents', note: `${items.length} in all`, items };
}
