// Whether a call awaits approval, with no help from its terminal: one that was let through starts, or ends, at once.
import type { Signal } from '../../../session/presence.ts';
import type { OpenCall } from '../../../session/session.ts';
import { asksPeople } from '../records/approvals.ts';
import { runsCommands } from './commands.ts';
import { sawBegin } from './hooked.ts';
import { type Progress, requestOf } from './progress.ts';
import { hasRuleFor } from './rules.ts';
import type { CodexScene } from './threads.ts';

/** The silences, in ms, that mean something: for a call that should ask, that should not, and that would leave no sign. */
const SILENCE = { expected: 600, unexpected: 1000, ruled: 5000, traceless: 10_000 };
/** These become another user's processes, which are not in view. */
const CHANGES_USER = /(^|[\s;&|(])(sudo|doas|su|pkexec|run0)\s/;

/** After how much silence a call is likely to be waiting, and after how much it surely is. */
interface Suspicion {
  because: string;
  likelyAfter: number;
  surelyAfter?: number;
}

export async function findPending(
  progress: Progress,
  scene: CodexScene,
): Promise<{ signal?: Signal; unsettled: boolean }> {
  const { member, unstarted, asked } = progress;
  const suspicion = unstarted[0] && asksPeople(member.state.settings) && (await suspect(unstarted[0], progress, scene));
  if (!suspicion) return { unsettled: false };
  const { because, likelyAfter, surelyAfter = Infinity } = suspicion;
  const silence = scene.now - Math.max(member.session.turn?.activeAt ?? 0, asked?.at ?? 0);
  if (silence < likelyAfter) return { unsettled: true };
  const doubtful = silence < surelyAfter;
  const signal: Signal = { activity: 'blocked', because, doubtful, ...requestOf(progress) };
  return { signal, unsettled: doubtful && surelyAfter < Infinity };
}

async function suspect(call: OpenCall, progress: Progress, scene: CodexScene): Promise<Suspicion | undefined> {
  const { action, asks } = call;
  const { asked, queued, hooks } = progress;
  if (action.type === 'question') return undefined;
  const isPatch = action.type === 'edit';
  const leavesTrace =
    isPatch || (runsCommands(action) && !(action.type === 'shell' && CHANGES_USER.test(action.command)));
  if (asked) {
    const because = `a hook saw it ask for approval, ${leavesTrace ? 'and the call has not started' : 'but none tells when that is given'}`;
    return { because, likelyAfter: SILENCE.expected, surelyAfter: leavesTrace ? SILENCE.expected : undefined };
  }

  const open = { because: 'a call that can need approval has stayed open', likelyAfter: SILENCE.traceless };
  // Where hooks run, a call that asks fires one.
  if (queued || !leavesTrace) {
    if (!asks || sawBegin(call, hooks)) return undefined;
    return asks === 'likely' && !queued ? { ...open, likelyAfter: SILENCE.unexpected } : open;
  }
  const because = isPatch ? 'a patch has not been applied' : 'a command has not started';
  if (asks !== 'likely')
    return (asks ?? action.type === 'shell') ? { because, likelyAfter: SILENCE.unexpected } : undefined;
  const isRuled = action.type === 'shell' && (await hasRuleFor(action.command, scene));
  return {
    because: `${because}, and it needs approval`,
    likelyAfter: SILENCE.expected,
    surelyAfter: isRuled ? SILENCE.ruled : SILENCE.expected,
  };
}
