import { posix } from 'node:path';
import type { Inspector } from '../../machine/processes/inspector.ts';
import type { Pane } from '../../machine/terminals/terminal.ts';
import { subjectOf } from '../../session/describe.ts';
import { currentCalls } from '../../session/request.ts';
import type { OpenCall } from '../../session/session.ts';
import type { FollowedSession } from '../observation.ts';

const RULE = /^─{20,}/m;
const MARK_LENGTH = 60;

export interface Asker {
  sessionId: string;
  call: OpenCall;
}

/** The calls of a session and its subagents that may be what a dialog asks about, the likeliest first. */
export function possibleAskers(family: readonly FollowedSession[], isRunning: (call: OpenCall) => boolean): Asker[] {
  return (
    family
      .flatMap(({ id, session }) => currentCalls(session).map((call) => ({ sessionId: id, call })))
      .filter(({ call }) => !isRunning(call))
      // Dialogs queue roughly in the order of their calls.
      .sort((a, b) => unlikeliness(a.call) - unlikeliness(b.call) || (a.call.at ?? 0) - (b.call.at ?? 0))
  );
}

/** Calls made at about the same time race for the dialog, and only the screen shows which one won. */
export async function shownFirst(askers: Asker[], pane: Pane | undefined, inspector: Inspector): Promise<Asker[]> {
  const rivals = askers.filter(({ call }) => call.action.type !== 'delegate');
  if (!pane || rivals.length < 2) return askers;
  const dialog = unspaced((await inspector.paneText(pane))?.split(RULE).at(-1) ?? '');
  // The longest, since one command may be the start of another.
  const [shown] = rivals
    .map((asker) => ({ asker, mark: markOf(asker.call) }))
    .filter(({ mark }) => mark !== '' && dialog.includes(mark))
    .sort((a, b) => b.mark.length - a.mark.length);
  return shown ? [shown.asker, ...askers.filter((asker) => asker !== shown.asker)] : askers;
}

/** What a dialog about the call is sure to show. It may shorten a path. */
function markOf({ action }: OpenCall): string {
  const subject = subjectOf(action, undefined);
  const mark = action.type === 'read' || action.type === 'edit' ? posix.basename(subject) : subject;
  return unspaced(mark).slice(0, MARK_LENGTH);
}

/** A dialog wraps its lines. */
function unspaced(text: string): string {
  return text.replace(/[\s│]/g, '');
}

/** A call to a subagent stays open while the subagent works or asks. */
function unlikeliness({ action }: OpenCall): number {
  if (action.type === 'delegate') return 2;
  return action.type === 'other' ? 1 : 0;
}
