import { activityLine } from '../../src/view/activity.ts';
import { badge, sinceOf } from '../../src/view/display-state.ts';
import { labelLine } from '../../src/view/labels.ts';
import { faint, fit, gap } from '../../src/view/line.ts';
import { descendants } from '../../src/view/rows.ts';
import { Spread } from '../layout.tsx';
import type { SectionDefinition, SectionItem } from './Section.tsx';

export const subagentsSection: SectionDefinition = {
  name: 'subagents',
  content({ row: parent, frame: { clock } }) {
    // With the parent at depth -1, its own subagents are drawn with no indent.
    const items = descendants({ ...parent, depth: -1 }).map((row): SectionItem => ({
      id: row.state.key,
      draw(width) {
        const labelWidth = Math.min(32, Math.floor(width / 3));
        const label = fit(labelLine(row, labelWidth, 'plain'), labelWidth);
        const left = [badge(row.display), gap(1), ...label, gap(1), ...activityLine(row.state, width)];
        return <Spread left={left} right={[faint(`${row.display} ${clock.age(sinceOf(row.state))}`)]} width={width} />;
      },
      open: () => ({ kind: 'session', key: row.state.key }),
    }));
    return { title: 'Subagents', note: `${items.length} in all`, items };
  },
};
