// The status file says whether Claude Code waits, but not for which call. Older versions give no status at all.
import type { Process } from '../../machine/processes/inspector.ts';
import { currentCalls } from '../../session/request.ts';
import { asNumber, asText, type Json } from '../../store/json.ts';
import type {
  Activity,
  FollowedSession,
  Held,
  LivenessContext,
  OpenCall,
  OwnPane,
  SessionObservation,
  Signal,
} from '../liveness/index.ts';
import {
  blocked,
  callShownIn,
  descendants,
  familyOf,
  hasFlag,
  hasTurnSince,
  isInTurn,
  resting,
  spread,
  UNSEEN,
  working,
} from '../liveness/index.ts';
import { DIALOG, DIALOG_TOP, RESUME_DIALOG, TURN_UNDER_WAY } from './dialogs.ts';

/** A killed process leaves its last status behind, so one that cannot be checked is believed only this long. */
const UNCHECKED_STATUS_MS = 30 * 60_000;
/** An allowed call has ended or started its command by then. One that uses the network gets longer. */
const ALLOWED_CALL_MS = { local: 3000, network: 12_000 };
/** A dialog may cut a long command short. */
const SHOWN_CHARACTERS = 60;

export async function activity(held: Held<unknown, Json>, { processes, now }: LivenessContext): Promise<Activity> {
  const { agent, main, family, mark: status = {} } = held;
  const isResuming = hasFlag(agent.args, /^(-[rc]|--resume|--continue)(=|$)/) && !hasTurnSince(main, held.since);
  if (isResuming && RESUME_DIALOG.test((await agent.pane?.text()) ?? ''))
    return {
      signal: blocked('its pane shows a dialog', { message: 'resume from a summary, or in full' }),
      unsettled: true,
    };
  const mayAsk = (status.status ?? 'waiting') === 'waiting';
  const askers = mayAsk ? possibleAskers(family, descendants(agent.process, processes)) : [];
  const signal = signalOf(status, main, await shownFirst(askers, status.status ? agent.pane : undefined));
  if (signal) return { signal };
  if (held.holder === 'background' || !family.some(isInTurn)) return {};
  if (agent.pane) return { signal: await readPane(agent.pane, askers[0]), unsettled: true };

  const call = askers.find(({ asks }) => asks);
  if (!call) return {};
  const usesNetwork = call.action.type === 'web' || call.action.type === 'mcp';
  if (now - (call.at ?? 0) < ALLOWED_CALL_MS[usesNetwork ? 'network' : 'local']) return { unsettled: true };
  const because = 'it gives no status, and a call that can need approval shows no sign of running';
  return { signal: blocked(because, { doubtful: true, callId: call.id }) };
}

export const statusTime = (file: Json): number | undefined => asNumber(file.statusUpdatedAt ?? file.updatedAt);

/** For a status file whose writer cannot be seen from here. */
export function uncheckedStatus(id: string, status: Json, context: LivenessContext): [string, SessionObservation][] {
  const family = familyOf(id, context);
  if (family.length === 0) return [];
  const isRecent = context.now - (statusTime(status) ?? 0) < UNCHECKED_STATUS_MS;
  const said = isRecent ? signalOf(status, context.sessions.get(id), possibleAskers(family, [])) : undefined;
  const doubted = said && { ...said, because: `${said.because}, but ${UNSEEN.because}`, doubtful: true };
  return [...spread(id, family, doubted)].map(([member, signal]) => [member, { presence: { ...UNSEEN, signal } }]);
}

function signalOf(file: Json, main: FollowedSession | undefined, askers: readonly OpenCall[]): Signal | undefined {
  const [status, waitingFor, changedAt] = [file.status, asText(file.waitingFor), statusTime(file) ?? 0];
  // A status holds until it is rewritten, so it must not carry a time by which a later turn would overrule it.
  const at = changedAt > (main?.session.turn?.at ?? 0) ? changedAt : undefined;
  if (status === 'busy') return working('its status file says that it is busy', { at });
  if (status === 'idle' || status === 'shell')
    return resting('its status file says that no turn is running', { backgroundShell: status === 'shell' });
  if (status !== 'waiting') return undefined;
  if (waitingFor === 'dialog open') return resting('its status file says that a menu is open between turns');

  const isAboutACall = /^(permission prompt|input needed|approve .*)$/.test(waitingFor ?? 'permission prompt');
  const isQuestion = waitingFor === 'input needed';
  const fitting = askers.find(({ action }) => (action.type === 'question') === isQuestion);
  const call = isAboutACall ? (fitting ?? (isQuestion ? undefined : askers[0])) : undefined;
  const what = call ? { callId: call.id } : { message: waitingFor };
  return blocked('its status file says that it is waiting', { at, ...what });
}

/** The open calls that have not started, likeliest first. Dialogs queue roughly in the order of their calls. */
function possibleAskers(family: readonly FollowedSession[], below: readonly Process[]): OpenCall[] {
  // A shell runs `… eval '<command>' < /dev/null && pwd -P …`, quoted anew and with the redirect at a place that varies.
  const unquoted = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, '').replaceAll('devnull', '');
  const shells = below.map(({ argv }) => unquoted(argv.join(' ')));
  const isRunning = ({ action }: OpenCall): boolean =>
    action.type === 'shell' && shells.some((shell) => shell.includes(unquoted(`eval ${action.command} && pwd -P`)));
  // A call to a subagent stays open while the subagent works or asks.
  const rank = ({ action }: OpenCall): number => ['other', 'delegate'].indexOf(action.type);
  return family
    .flatMap(({ session }) => currentCalls(session))
    .filter((call) => call.stage !== 'started' && !isRunning(call))
    .sort((a, b) => rank(a) - rank(b) || (a.at ?? 0) - (b.at ?? 0));
}

/** Calls made at about the same time race for the dialog, and only the screen shows which one won. */
async function shownFirst(askers: OpenCall[], pane: OwnPane | undefined): Promise<OpenCall[]> {
  const rivals = askers.filter(({ action }) => action.type !== 'delegate');
  if (!pane || rivals.length < 2) return askers;
  const shown = callShownIn((await pane.text())?.split(DIALOG_TOP).at(-1) ?? '', rivals, SHOWN_CHARACTERS);
  return shown ? [shown, ...askers] : askers;
}

async function readPane(pane: OwnPane, asker: OpenCall | undefined): Promise<Signal | undefined> {
  if (pane.titleSays === 'working') return working("its pane's title shows a spinner");
  const text = await pane.text();
  if (text === undefined) return undefined;
  if (asker && DIALOG.test(text)) return blocked('its pane shows a dialog', { callId: asker.id });
  if (TURN_UNDER_WAY.test(text)) return working('its pane shows a turn under way');
  return asker ? undefined : resting('its pane shows no turn under way', { doubtful: true });
}
