// A call that asks and a call that runs leave the same bytes on disk. The pane or the process table tells them apart.
import type { Inspector } from '../../machine/processes/inspector.ts';
import type { Pane } from '../../machine/terminals/terminal.ts';
import type { ObserveContext } from '../observation.ts';
import { isStarting } from '../shared/terminal.ts';
import { isHeadless } from './agents.ts';
import { blocked, type Finding, likeliest, working } from './finding.ts';
import { judgeWithoutPane } from './paneless.ts';
import { callShownIn, dialogIn, headingOf, isRequest, promptIn, showsRunningCommand, titleSays } from './screen.ts';
import { expectedPrompt } from './setup.ts';
import type { Work } from './work.ts';

/** A reply is written without its calls first, and a call that needs no approval is open for a moment too. */
const TIME_TO_SETTLE = 300;
/** A title that was read before the last write may not show it yet. */
const TIME_TO_RETITLE = 1500;

export async function judge(scene: ObserveContext, work: Work, pane: Pane | undefined): Promise<Finding> {
  const quietFor = scene.now - work.lastWriteAt;
  if (work.turn === 'stopped') return {};
  if (work.turn === 'none') return judgeOpening(scene, work, pane);
  if (quietFor < TIME_TO_SETTLE && work.running.length === 0) return working('it has just written to its transcript');
  if (isHeadless(work.agent)) return {};
  if (!pane) return judgeWithoutPane(work, quietFor);
  return work.running.length > 0 && work.undecided.length === 0
    ? {}
    : judgeByPane(work, pane, scene.inspector, quietFor);
}

async function judgeOpening(
  scene: ObserveContext,
  { agent, members: [main] }: Work,
  pane: Pane | undefined,
): Promise<Finding> {
  if (pane) {
    const message = promptIn(dialogIn((await scene.inspector.paneText(pane)) ?? '') ?? '');
    return message ? blocked('its pane shows a dialog', { message }) : { unsettled: isStarting(agent, scene.now) };
  }
  const message = isHeadless(agent) || main?.session.turn ? undefined : await expectedPrompt(scene, agent);
  return message
    ? {
        ...blocked('it has no pane, and its settings call for a dialog at launch', { message, doubtful: true }),
        unsettled: false,
      }
    : {};
}

async function judgeByPane(work: Work, pane: Pane, inspector: Inspector, quietFor: number): Promise<Finding> {
  const title = titleSays(pane.title);
  const isAnswered = work.turn === 'answered';
  if (isAnswered && title === 'ready') return {};
  if (title === 'working' && (isAnswered || work.undecided.length > 0))
    return working("its pane's title says that it is working");

  const screen = (await inspector.paneText(pane)) ?? '';
  const dialog = dialogIn(screen) ?? '';
  const message = promptIn(dialog);
  if (message) return blocked('its pane shows a dialog', { message });
  const asks = isRequest(dialog)
    ? title === 'asking' || title === undefined
    : title === 'asking' && !showsRunningCommand(screen);
  if (asks) {
    const call = callShownIn(dialog, work.undecided) ?? likeliest(work.undecided);
    const because = title ? "its pane's title asks for action" : 'its pane shows a request';
    return blocked(because, call ? { callId: call.id } : { message: headingOf(dialog) });
  }
  if (isAnswered && title === undefined) return {};
  if (title === 'ready' && quietFor > TIME_TO_RETITLE)
    return { signal: { activity: 'resting', because: "its pane's title says that it is ready" } };
  return working('its turn is under way, and its pane asks nothing');
}
