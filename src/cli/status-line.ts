import { escapeFormat } from '../machine/terminals/tmux/server.ts';
import type { HostState } from '../session/state.ts';
import { groupCounter, GROUP_LOOKS, type StateGroup } from '../view/display-state.ts';
import type { ListRow } from '../view/rows.ts';

type Counted = Pick<ListRow, 'countedIn'>;

/** The groups that a status bar shows, in the dashboard's colours. */
const TMUX_STYLES: Partial<Record<StateGroup, string>> = {
  waiting: 'fg=black,bg=magenta',
  error: 'fg=white,bg=red',
  new: 'fg=black,bg=green',
  concern: 'fg=black,bg=colour166',
  active: 'fg=black,bg=cyan',
};

/** Such as `◆3 ✗1 ✓2 ●4 ?devbox !1`. It holds nothing from a transcript. */
export function statusLine(rows: readonly Counted[], hosts: readonly HostState[], forTmux: boolean): string {
  const paint = (text: string, style: string): string =>
    forTmux ? `#[${style}]${escapeFormat(text)}#[default]` : text;
  const counts = groupCounter(({ countedIn }: Counted) => countedIn)(rows);
  const countsOf = (isWanted: (group: StateGroup) => boolean): string[] =>
    counts.flatMap(([group, count]) => {
      const style = TMUX_STYLES[group];
      return style && isWanted(group) ? [paint(`${GROUP_LOOKS[group].glyph}${count}`, style)] : [];
    });
  const down = hosts
    .filter(({ link }) => link === 'down')
    .map(({ name }) => paint(`${GROUP_LOOKS.unknown.glyph}${name}`, 'reverse'));
  return [...countsOf((group) => group !== 'concern'), ...down, ...countsOf((group) => group === 'concern')].join(' ');
}
