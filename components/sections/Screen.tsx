import { cut, span } from '../../src/view/line.ts';
import { StyledText } from '../layout.tsx';
import type { SectionDefinition, SectionItem } from './Section.tsx';

/** The agent's own screen, live. It is only text: no key goes to the pane, and `span` lets nothing in it act on ours. */
export const screenSection: SectionDefinition = {
  name: 'screen',
  content({ row: { state }, frame }) {
    const items = (frame.screenOf?.(state) ?? []).map((text, row): SectionItem => ({
      id: String(row),
      draw: (width) => <StyledText line={cut([span(text)], width)} />,
    }));
    // A dialog is at the bottom of a screen.
    return { title: 'Its screen', note: state.presence.pane?.address, items, scrolls: true, restsAt: items.length };
  },
};
