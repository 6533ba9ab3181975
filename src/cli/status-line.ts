import type { FleetState, SessionState } from '../session/state.ts';
import { escapeFormat } from '../machine/terminals/tmux/server.ts';
import { type StateGroup, GROUP_LOOKS, displayStateOf, countByGroup } from '../view/display-state.ts';

/** The groups that a status bar shows. */
const TMUX_STYLES: Partial<Record<StateGroup, string>> = {
  waiting: 'fg=black,bg=yellow',
  error: 'fg=white,bg=red',
  new: 'fg=black,bg=green',
  active: 'fg=black,bg=cyan',
};

/** Such as `◆3 ✗1 ✓2 ●4 ?devbox`. It holds nothing from a transcript. */
export function statusLine(
  { sessions, hosts }: FleetState,
  isNew: (state: SessionState) => boolean,
  forTmux: boolean,
): string {
  const paint = (text: string, style: string): string =>
    forTmux ? `#[${style}]${escapeFormat(text)}#[default]` : text;
  const counts = countByGroup(sessions.map((state) => ({ display: displayStateOf(state, isNew(state)) }))).flatMap(
    ([group, count]) => {
      const style = TMUX_STYLES[group];
      return style ? [paint(`${GROUP_LOOKS[group].glyph}${count}`, style)] : [];
    },
  );
  const down = hosts
    .filter(({ link }) => link === 'down')
    .map(({ name }) => paint(`${GROUP_LOOKS.unknown.glyph}${name}`, 'reverse'));
  return [...counts, ...down].join(' ');
}
