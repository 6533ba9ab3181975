import { olderSessions } from '../src/view/first-run.ts';
import { copy, goToPane, includeOlder, markSeen, openShell, quit, refresh, summarise } from './actions.ts';
import { answerKeys } from './answer/keys.ts';
import { toggleEvents } from './EventsPage.tsx';
import { HELP_TITLE, helpPage } from './Help.tsx';
import { resume } from './history.ts';
import type { KeyBinding } from './key-binding.ts';
import { back, foldQuiet, goToSection, move, open, openFind, stepSection, stepThroughQueue, zoom } from './navigate.ts';
import type { ScreenPlan } from './screen.ts';
import { SECTIONS } from './sections/index.ts';
import { cycleFilter, dismiss, markUnseen, snooze, toggleGrouping, toggleMute, togglePin } from './triage.ts';
import type { KeyHint } from './ui-state.ts';

const EVERYWHERE = ['empty', 'table', 'drill-in', 'page'] as const;
const MOVING = ['table', 'drill-in', 'page'] as const;
const SESSION = ['table', 'drill-in'] as const;

/** Every key, for the handler, the key line and the help alike. The key line keeps this order. */
const keymap: readonly KeyBinding[] = [
  ...answerKeys,
  {
    keys: ['j', 'down'],
    run: (store) => move(store, 1),
    in: MOVING,
    help: ['Move', 'move or scroll down'],
    hint: ({ mode, cursor }) => mode === 'page' && cursor.last > 0 && { key: 'j/k', label: 'scroll', short: 'scroll' },
  },
  { keys: ['k', 'up'], run: (store) => move(store, -1), in: MOVING, help: ['Move', 'move or scroll up'] },
  {
    keys: ['pgdn', 'space'],
    run: (store) => move(store, store.screen.cursor.page),
    in: MOVING,
    help: ['Move', 'a page down'],
  },
  { keys: ['pgup'], run: (store) => move(store, -store.screen.cursor.page), in: MOVING, help: ['Move', 'a page up'] },
  { keys: ['g', 'home'], run: (store) => move(store, -Infinity), in: MOVING, help: ['Move', 'the first'] },
  { keys: ['G', 'end'], run: (store) => move(store, Infinity), in: MOVING, help: ['Move', 'the last'] },
  {
    keys: ['enter'],
    run: open,
    in: SESSION,
    help: ['Move', 'open the session and mark it seen; there, expand an event, a file or a subagent'],
    hint: ({ mode, subject, drillIn }) =>
      mode === 'table'
        ? { label: subject?.state.stale ? 'last known details' : 'details', short: 'details' }
        : !drillIn?.focused.section.scrolls && { label: 'expand', short: 'open' },
  },
  {
    keys: ['esc'],
    run: back,
    in: MOVING,
    help: ['Move', 'go back, or clear the search'],
    hint: ({ mode, ui }) =>
      mode === 'table' && ui.find !== ''
        ? { label: 'clear', short: 'clear' }
        : mode !== 'table' && { label: 'back', short: 'back' },
  },
  {
    keys: ['tab'],
    run: (store) => stepSection(store, 1),
    in: ['drill-in'],
    help: ['Move', "the drill-in's next section; shift-tab, the one before"],
    hint: () => ({ label: 'section', short: 'section' }),
  },
  { keys: ['shift-tab'], run: (store) => stepSection(store, -1), in: ['drill-in'] },
  {
    keys: SECTIONS.map((_, digit) => String(digit)),
    run: (store, _, key) => goToSection(store, key),
    in: ['drill-in'],
    help: ['Move', 'the section with that number'],
  },
  {
    keys: ['f'],
    run: zoom,
    in: ['drill-in'],
    help: ['Move', 'zoom the section'],
    hint: ({ ui }) => ({ label: ui.drillIns.at(-1)?.zoomed ? 'unzoom' : 'zoom' }),
  },
  {
    keys: ['o'],
    run: goToPane,
    in: SESSION,
    help: ['The session', "go to the agent's tmux pane; if it has exited, show how to resume it"],
    hint: ({ subject }) =>
      !subject?.state.stale && subject?.state.verdict.state !== 'done' && { label: 'go to pane', short: 'pane' },
  },
  {
    keys: ['R'],
    run: (store, controls) => resume(store, controls),
    in: MOVING,
    help: ['The session', 'resume an exited session in a new tmux window, in its folder and on its host'],
    hint: ({ mode, subject }) =>
      mode !== 'page' &&
      subject?.state.verdict.state === 'done' &&
      !subject.state.stale && { label: 'resume', short: 'resume' },
  },
  {
    keys: ['n'],
    run: (store) => stepThroughQueue(store, 1),
    in: SESSION,
    help: ['The queue', 'the next that needs you, then errors, concerns and new; N, the one before'],
    hint: ({ mode }) => ({ label: mode === 'table' ? 'next that needs you' : 'next', short: 'next' }),
  },
  { keys: ['N'], run: (store) => stepThroughQueue(store, -1), in: SESSION },
  {
    keys: ['r'],
    run: refresh,
    in: EVERYWHERE,
    help: ['The list', 'look again, and retry the hosts that are down'],
    hint: ({ mode, frame: { fleet } }) =>
      mode !== 'page' && fleet.hosts.some(({ outage }) => outage) && { label: 'try now', short: 'retry' },
  },
  {
    keys: ['/'],
    run: openFind,
    in: SESSION,
    help: [
      'The list',
      'find sessions of any age by project, branch, prompt, reply, command or file; @name picks a host, and @reboot what a reboot cut off. In the drill-in, find in the timeline',
    ],
    hint: () => ({ label: 'find' }),
  },
  {
    keys: ['t'],
    run: toggleEvents,
    in: EVERYWHERE,
    help: ['The list', "every session's prompts, finishes, failures and waits, in order of time"],
  },
  {
    keys: ['m'],
    run: (store) => markSeen(store),
    in: SESSION,
    help: ['The queue', 'mark it seen'],
    hint: ({ subject }) => subject?.display === 'new' && { label: 'mark seen' },
  },
  { keys: ['M'], run: (store) => markSeen(store, [...store.rows]), in: SESSION, help: ['The queue', 'mark all seen'] },
  {
    keys: ['c'],
    run: copy,
    in: MOVING,
    help: ['The session', 'copy the request, else the last reply'],
    hint: ({ mode, ui }) =>
      ui.page?.copy === undefined ? mode === 'drill-in' && { label: 'copy' } : { label: 'copy', short: 'copy' },
  },
  {
    keys: ['z'],
    run: foldQuiet,
    in: ['table'],
    help: ['The list', 'fold or unfold the quiet sessions'],
    hint: ({ list, ui, frame: { rows } }) =>
      rows.some(({ group }) => group === 'quiet') && {
        label: list?.hidesQuiet && ui.quiet !== 'shown' ? 'show quiet' : 'fold quiet',
      },
  },
  {
    keys: ['a'],
    run: includeOlder,
    in: ['empty', 'table'],
    help: ['The list', 'include older sessions, or leave them out again'],
    hint: ({ mode, frame: { fleet } }) => {
      const older = olderSessions(fleet);
      return (
        mode === 'empty' &&
        older > 0 && { label: `show the ${older > 1 ? `${older} older sessions` : 'older session'}`, short: 'older' }
      );
    },
  },
  {
    keys: ['e'],
    run: openShell,
    in: SESSION,
    help: ['The session', 'open a shell in its checkout, or your own command'],
    hint: ({ drillIn }) => drillIn?.focused.section.name === 'changes' && { label: 'shell here', short: 'shell' },
  },
  {
    keys: ['u'],
    run: markUnseen,
    in: SESSION,
    help: ['The queue', 'mark it unseen, and undo a dismissal or a snooze'],
  },
  {
    keys: ['D'],
    run: dismiss,
    in: SESSION,
    help: ['The queue', 'dismiss its error or concern'],
    hint: ({ subject }) =>
      (subject?.attention === 'error' || subject?.attention === 'concern') && { label: 'dismiss', short: 'dismiss' },
  },
  {
    keys: ['Z'],
    run: snooze,
    in: SESSION,
    help: ['The queue', 'snooze it for 30 minutes; again, for 2 hours, then 12'],
  },
  {
    keys: ['b'],
    run: toggleMute,
    in: SESSION,
    help: ['The queue', 'mute it, or unmute it: no notices, and next passes it by'],
  },
  { keys: ['p'], run: togglePin, in: SESSION, help: ['The queue', 'pin it to the top, or unpin it'] },
  { keys: ['P'], run: toggleGrouping, in: ['table'], help: ['The list', 'group by project, or not'] },
  {
    keys: ['F'],
    run: cycleFilter,
    in: ['table'],
    help: ['The list', 'show only: needs you, new, active, quiet; then all again'],
  },
  {
    keys: ['s'],
    run: (store) => summarise(store),
    in: SESSION,
    help: ['The session', 'summarise it, if a summary command is set'],
  },
  // The newest request is served first, so the most urgent session is asked for last.
  {
    keys: ['S'],
    run: (store) => summarise(store, store.rows.toReversed()),
    in: SESSION,
    help: ['The session', 'summarise all'],
  },
  {
    keys: ['d'],
    run: (_, { exit }) => exit('toggle-demo'),
    in: ['empty', 'table'],
    help: ['fleetwatch', 'try a demo fleet, or leave it'],
    hint: ({ mode, frame: { demo } }) =>
      demo ? { label: 'leave demo' } : mode === 'empty' && { label: 'try a demo fleet', short: 'demo' },
  },
  {
    keys: ['?'],
    run: (store) => store.update({ page: store.ui.page?.title === HELP_TITLE ? undefined : helpPage(keymap) }),
    in: EVERYWHERE,
    help: ['fleetwatch', 'this list'],
    hint: ({ mode }) => mode !== 'page' && { label: 'keys', short: 'keys', corner: true },
  },
  {
    keys: ['ctrl-z'],
    run: (_, { stop }) => stop(),
    in: EVERYWHERE,
    help: ['fleetwatch', 'suspend; fg comes back'],
  },
  {
    keys: ['q', 'ctrl-c'],
    run: quit,
    in: EVERYWHERE,
    help: ['fleetwatch', 'quit'],
    hint: () => ({ label: 'quit', corner: true }),
  },
];

export function bindingFor(key: string, screen: ScreenPlan): KeyBinding | undefined {
  return keymap.find((binding) => binding.keys.includes(key) && applies(binding, screen));
}

function applies(binding: KeyBinding, screen: ScreenPlan): boolean {
  return binding.in.includes(screen.mode) && (binding.when?.(screen) ?? true);
}

export function hintsFor(screen: ScreenPlan): KeyHint[] {
  return keymap.flatMap((binding) => {
    const hint = applies(binding, screen) && binding.hint?.(screen);
    return hint ? { key: binding.keys[0] ?? '', ...hint } : [];
  });
}
