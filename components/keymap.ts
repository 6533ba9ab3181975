import { olderSessions } from '../src/view/first-run.ts';
import type { KeyHint } from '../src/view/footer.ts';
import type { Frame } from '../src/view/frame.ts';
import type { Mode, Screen } from '../src/view/screen.ts';

interface Binding<SessionLabel extends string> {
  keys: readonly string[];
  action: SessionLabel;
  in: readonly Mode[];
  /** Its line in the help. */
  help?: string;
  /** Its words in the key line, while it is worth a place there. */
  hint?: (screen: Screen, frame: Frame) => (Omit<KeyHint, 'key'> & { key?: string }) | false;
}

const EVERYWHERE = ['empty', 'table', 'detail', 'page'] as const;
const MOVING = ['table', 'detail', 'page'] as const;
const SESSION = ['table', 'detail'] as const;

const bindings = <SessionLabel extends string>(list: Binding<SessionLabel>[]): readonly Binding<SessionLabel>[] => list;

const isFinding = ({ mode }: Screen, { ui }: Frame): boolean => mode === 'table' && ui.find !== '';

/** Every key, for the handler, the key line and the help alike. The key line keeps this order. */
export const keymap = bindings([
  {
    keys: ['j', 'down'],
    action: 'down',
    in: MOVING,
    help: 'move or scroll down',
    hint: ({ mode, cursor }) => mode === 'page' && cursor.last > 0 && { key: 'j/k', label: 'scroll', short: 'scroll' },
  },
  { keys: ['k', 'up'], action: 'up', in: MOVING, help: 'move or scroll up' },
  { keys: ['pgdn', 'space'], action: 'pageDown', in: MOVING, help: 'a page down' },
  { keys: ['pgup'], action: 'pageUp', in: MOVING, help: 'a page up' },
  { keys: ['g', 'home'], action: 'first', in: MOVING, help: 'the first' },
  { keys: ['G', 'end'], action: 'last', in: MOVING, help: 'the last' },
  {
    keys: ['enter'],
    action: 'open',
    in: SESSION,
    help: 'open the session and mark it seen; there, expand an event, a file or a subagent',
    hint: ({ mode, subject, focused }) =>
      mode === 'table'
        ? { label: subject?.state.stale ? 'last known details' : 'details', short: 'details' }
        : !focused?.scrolls && { label: 'expand', short: 'open' },
  },
  {
    keys: ['esc'],
    action: 'back',
    in: MOVING,
    help: 'go back, or clear the search',
    hint: (screen, frame) =>
      isFinding(screen, frame)
        ? { label: 'clear', short: 'clear' }
        : screen.mode !== 'table' && { label: 'back', short: 'back' },
  },
  {
    keys: ['tab'],
    action: 'nextSection',
    in: ['detail'],
    help: "the drill-in's next section; shift-tab, the one before",
    hint: () => ({ label: 'section', short: 'section' }),
  },
  { keys: ['shift-tab'], action: 'previousSection', in: ['detail'] },
  { keys: ['0', '1', '2', '3', '4', '5'], action: 'goToSection', in: ['detail'], help: 'the section with that number' },
  {
    keys: ['f'],
    action: 'zoom',
    in: ['detail'],
    help: 'zoom the section',
    hint: (_, { ui }) => ({ label: ui.drillIns.at(-1)?.zoomed ? 'unzoom' : 'zoom' }),
  },
  {
    keys: ['o'],
    action: 'goToPane',
    in: SESSION,
    help: "go to the agent's tmux pane; if it has exited, show how to resume it",
    hint: ({ subject }) =>
      !subject?.state.stale &&
      (subject?.state.verdict.state === 'done'
        ? { label: 'resume', short: 'resume' }
        : { label: 'go to pane', short: 'pane' }),
  },
  {
    keys: ['n'],
    action: 'nextCaller',
    in: SESSION,
    help: 'the next that needs you, then errors, then new; N, the one before',
    hint: ({ mode }) => ({ label: mode === 'table' ? 'next that needs you' : 'next', short: 'next' }),
  },
  { keys: ['N'], action: 'previousCaller', in: SESSION },
  {
    keys: ['r'],
    action: 'refresh',
    in: EVERYWHERE,
    help: 'look again, and retry the hosts that are down',
    hint: ({ mode }, { fleet }) =>
      mode !== 'page' && fleet.hosts.some(({ outage }) => outage) && { label: 'try now', short: 'retry' },
  },
  {
    keys: ['/'],
    action: 'find',
    in: SESSION,
    help: 'find by project, branch, prompt, reply, command or file; @name picks a host. In the drill-in, find in the timeline',
    hint: () => ({ label: 'find' }),
  },
  {
    keys: ['m'],
    action: 'markSeen',
    in: SESSION,
    help: 'mark it seen',
    hint: ({ subject }) => subject?.display === 'new' && { label: 'mark seen' },
  },
  { keys: ['M'], action: 'markAllSeen', in: SESSION, help: 'mark all seen' },
  {
    keys: ['c'],
    action: 'copy',
    in: MOVING,
    help: 'copy the request, else the last reply',
    hint: ({ mode }, { ui }) =>
      ui.page?.copy === undefined ? mode === 'detail' && { label: 'copy' } : { label: 'copy', short: 'copy' },
  },
  {
    keys: ['z'],
    action: 'foldQuiet',
    in: ['table'],
    help: 'fold or unfold the quiet sessions',
    hint: ({ hidesQuiet }, { ui, rows }) =>
      rows.some(({ group }) => group === 'quiet') && {
        label: hidesQuiet && ui.quiet !== 'shown' ? 'show quiet' : 'fold quiet',
      },
  },
  {
    keys: ['a'],
    action: 'includeOlder',
    in: ['empty', 'table'],
    help: 'include older sessions, or leave them out again',
    hint: ({ mode }, { fleet }) => {
      const older = olderSessions(fleet);
      return (
        mode === 'empty' &&
        older > 0 && { label: `show the ${older > 1 ? `${older} older sessions` : 'older session'}`, short: 'older' }
      );
    },
  },
  { keys: ['s'], action: 'summarise', in: SESSION, help: 'summarise it, if a summary command is set' },
  { keys: ['S'], action: 'summariseAll', in: SESSION, help: 'summarise all' },
  {
    keys: ['d'],
    action: 'toggleDemo',
    in: ['empty', 'table'],
    help: 'try a demo fleet, or leave it',
    hint: ({ mode }, { demo }) =>
      demo ? { label: 'leave demo' } : mode === 'empty' && { label: 'try a demo fleet', short: 'demo' },
  },
  {
    keys: ['?'],
    action: 'help',
    in: EVERYWHERE,
    help: 'this list',
    hint: ({ mode }) => mode !== 'page' && { label: 'keys', short: 'keys', corner: true },
  },
  { keys: ['ctrl-z'], action: 'stop', in: EVERYWHERE, help: 'suspend; fg comes back' },
  {
    keys: ['q', 'ctrl-c'],
    action: 'quit',
    in: EVERYWHERE,
    help: 'quit',
    hint: () => ({ label: 'quit', corner: true }),
  },
]);

export type ActionName = (typeof keymap)[number]['action'];

export function actionFor(key: string, mode: Mode): ActionName | undefined {
  return keymap.find((binding) => binding.keys.includes(key) && binding.in.includes(mode))?.action;
}
