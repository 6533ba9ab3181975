import type { Fleet } from '../fleet/fleet.ts';
import type { Triage } from '../features/triage/triage.ts';
import { labeller, labelText } from '../session/labels.ts';
import type { SessionState } from '../session/state.ts';
import { noticeFor } from '../features/notify/notice.ts';
import type { Occasion } from '../features/notify/occasion.ts';
import { raise } from '../features/notify/terminal.ts';
import { runUserCommand } from '../machine/user-command.ts';
import { watchOccasions } from '../features/notify/watch.ts';
import type { Summaries } from '../features/summary/summaries.ts';
import type { UserFocus } from '../features/panes/panes.ts';
import type { Context } from './context.ts';
import { rowOf } from './summaries.ts';

interface Parts {
  fleet: Fleet;
  panes: UserFocus;
  triage: Triage;
  summaries?: Summaries;
  onNotice?: (line: string) => void;
}

const COMMAND_TIMEOUT = 60_000;

/** Raises notices until the function that it returns is called. */
export function startNotices(context: Context, { fleet, panes, triage, summaries, onNotice }: Parts): () => void {
  const { command, via } = context.settings.notify ?? {};

  async function tell(state: SessionState, occasion: Occasion): Promise<void> {
    const { muted, alarms } = triage.of(state);
    const isDismissed = occasion.concern && !alarms.some(({ kind }) => kind === occasion.concern?.kind);
    if (muted || isDismissed || (await panes.isInView(state))) return;
    const notice = noticeFor(state, occasion, labelText(labeller(fleet.state().sessions)(state)));
    onNotice?.(notice.line);
    if (!command) return raise(notice, panes.userTerminal, via);

    const row = rowOf(state, summaries);
    const env = {
      ...context.env,
      FLEETWATCH_EVENT: occasion.kind,
      FLEETWATCH_TITLE: notice.title,
      FLEETWATCH_BODY: notice.body,
    };
    await runUserCommand({ line: command, env, timeout: COMMAND_TIMEOUT }, `${JSON.stringify(row)}\n`).catch(
      (error: Error) => {
        // A broken command must not cost the user the notice.
        const line = `${notice.line} (the notify command ${error.message})`;
        return raise({ title: notice.title, body: line, line }, panes.userTerminal, via);
      },
    );
  }

  return watchOccasions(fleet, context.now, (state, occasion) => void tell(state, occasion));
}
