import { changesSection } from './Changes.tsx';
import { hotspotsSection } from './Hotspots.tsx';
import { todosSection } from './Todos.tsx';
import { requestSection } from './Request.tsx';
import { screenSection } from './Screen.tsx';
import type { FilledSection, SectionContext } from './Section.tsx';
import { subagentsSection } from './Subagents.tsx';
import { timelineSection } from './Timeline.tsx';

/** The drill-in's sections. Each one's key is its index, so add a new one at the end. The first is always shown. */
export const SECTIONS = [
  requestSection,
  todosSection,
  timelineSection,
  hotspotsSection,
  changesSection,
  subagentsSection,
  screenSection,
] as const;

/** The sections that have something to show for this session. */
export function sectionsOf(context: SectionContext): [FilledSection, ...FilledSection[]] {
  const filled = SECTIONS.map(({ content, ...section }, digit) => ({ ...section, ...content(context), digit }));
  const shown = filled.filter(({ items, showsEmpty }) => items.length > 0 || showsEmpty);
  return shown as [FilledSection, ...FilledSection[]];
}
