import { brief, progress } from '../../src/view/activity.ts';
import { span } from '../../src/view/line.ts';
import { StyledText } from '../layout.tsx';
import type { SectionDefinition, SectionItem } from './Section.tsx';

const TODO_LOOKS = {
  completed: { glyph: '✓', style: 'faint' },
  in_progress: { glyph: '▸', style: 'strong' },
  pending: { glyph: '·', style: 'plain' },
} as const;

export const todosSection: SectionDefinition = {
  name: 'plan',
  content({ row }) {
    const { todos } = row.state.session;
    const title = `Plan ${progress(todos)}`;
    const passages = todos.map(({ text, status }) => {
      const { glyph, style } = TODO_LOOKS[status];
      return { text: `${glyph} ${text}`, style, hangs: true };
    });
    const items = passages.map(({ text, style }, index): SectionItem => ({
      id: String(index),
      draw: () => <StyledText line={[span(brief(text), style)]} />,
      open: () => ({ kind: 'text', title, passages }),
    }));
    return { title, items, restsAt: todos.findIndex(({ status }) => status !== 'completed') };
  },
};
