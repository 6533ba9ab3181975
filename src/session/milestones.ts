// The few events of a session that matter to someone who was not watching it.
import { clip, oneLine } from '../text/clean.ts';
import { subjectOf } from './describe.ts';
import type { SessionEvent } from './events.ts';
import type { Milestone, Session } from './session.ts';
import { askedCallId, trackWait } from './waits.ts';

const MAX_MILESTONES = 30;
const MAX_TEXT_CHARS = 120;

/** Call it once `event` has been folded. */
export function noteMilestone(session: Session, event: SessionEvent): void {
  const { at } = event;
  const subject = session.openWait?.subject ?? '';
  const wait = trackWait(session, event);
  if (wait) add(session, { kind: 'waited', at: wait.from, until: wait.to, text: subject });
  const asked = askedCallId(event);
  if (session.openWait && asked !== undefined) {
    const action = session.openCalls.findLast(({ id }) => id === asked)?.action;
    session.openWait = {
      ...session.openWait,
      subject: subject || brief(action && subjectOf(action, session.meta.cwd)),
    };
  }

  if (at === undefined) return;
  if (event.kind === 'prompt') add(session, { kind: 'prompted', at, text: brief(event.text) });
  // The fold passes over a turn's end that is recorded twice, and leaves the turn's time as it was.
  if (event.kind !== 'turn' || event.phase !== session.turn?.phase || session.turn.at !== at) return;
  if (event.phase === 'completed') add(session, { kind: 'finished', at, text: brief(session.lastReply) });
  else if (event.phase !== 'started') add(session, { kind: event.phase, at, text: brief(session.turn.error) });
}

function add(session: Session, milestone: Milestone): void {
  const earlier = session.milestones ?? [];
  const last = earlier.at(-1);
  // With no prompt between them, two like ends are one turn's.
  const isRepeat =
    last?.kind === milestone.kind && last.kind !== 'waited' && last.kind !== 'prompted' && last.text === milestone.text;
  session.milestones = [...(isRepeat ? earlier.slice(0, -1) : earlier), milestone].slice(-MAX_MILESTONES);
}

const brief = (text = ''): string => clip(oneLine(clip(text, 4 * MAX_TEXT_CHARS)), MAX_TEXT_CHARS);
