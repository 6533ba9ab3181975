import type { Presence } from '../../../session/presence.ts';
import type { Observation, SessionObservation } from '../../observation.ts';
import { type HookEntry, hookEntries } from '../../shared/hook-store.ts';
import { linkTo, paneOf } from '../../shared/pane.ts';
import { commandsOf } from './commands.ts';
import { readFacts, readThreadNames } from './facts.ts';
import { hooksOf, presenceFromHooks } from './hooked.ts';
import { progressOf } from './progress.ts';
import { signalAfterPlan, signalAtStart, type Signals, signalsInTurn } from './signals.ts';
import { findTerminals, SESSION_OPTION, type Terminal } from './terminals.ts';
import { type CodexScene, findLoaded, heldSince, type Loaded, type Member, type Thread } from './threads.ts';

const UNLOADED: Presence = { holder: 'nobody', because: 'no process holds its lock' };
const UNSEEN: Presence = { holder: 'unknown', because: 'its process cannot be seen' };
const UNMARKED: Presence = { holder: 'unknown', because: 'its home has no locks to show whether it is open' };
const MARKS = { lock: 'holds its lock', 'open file': 'has its transcript open', folder: 'runs in its folder' };

/** One look at one home. */
interface Look {
  scene: CodexScene;
  members: ReadonlyMap<string, Member>;
  hooks: ReadonlyMap<string, readonly HookEntry[]>;
  seen: Observation;
}

export async function observe(scene: CodexScene): Promise<Observation> {
  const members = new Map(scene.sessions.map((member) => [member.id, member]));
  const [loaded, names] = await Promise.all([findLoaded(scene, members), readThreadNames(scene)]);
  const seen: Observation = { sessions: new Map(), others: !loaded ? UNSEEN : loaded.exhaustive ? UNLOADED : UNMARKED };
  const look = { scene, members, hooks: hookEntries(scene, 'codex'), seen };
  for (const [id, facts] of await readFacts(scene, names)) note(seen, id, { facts });
  for (const id of loaded?.outOfSight ?? []) note(seen, id, { presence: UNSEEN });
  if (loaded) await noteLoaded(look, loaded, names);
  if (look.hooks.size > 0) await noteUnseen(look);
  return seen;
}

async function noteLoaded(look: Look, loaded: Loaded, names: ReadonlyMap<string, string> | undefined): Promise<void> {
  const { scene, members, seen } = look;
  const threads = [...loaded.threads.values()];
  const terminals = await findTerminals(scene, loaded.runners, threads, names);
  // A subagent can stay loaded after its parent has gone.
  const tops = new Map(threads.map((thread) => [topOf(thread.id, members), thread]));
  await Promise.all(
    [...tops].map(async ([id, some]) => {
      const thread = loaded.threads.get(id) ?? { ...some, id, member: members.get(id) };
      const terminal = terminals.find((candidate) => candidate.thread === thread);
      if (terminal || !thread.blank)
        await noteThread(look, { ...thread, loadedAt: heldSince(thread, terminal?.runner) }, terminal);
    }),
  );

  const expected = loaded.exhaustive || loaded.runners.some(({ role }) => role === 'daemon');
  for (const terminal of terminals.filter(({ thread }) => !thread)) {
    const { runner, pane } = terminal;
    const { signal, unsettled } = signalAtStart(terminal, expected, scene.now);
    const { pid, startedAt } = runner.process;
    const named = pane?.options[SESSION_OPTION];
    const isLinked =
      named !== undefined && !loaded.exhaustive && scene.transcripts.has(named) && !loaded.threads.has(named);
    const because = isLinked ? 'its pane names it' : 'a terminal runs Codex';
    const presence: Presence = { holder: 'terminal', because, heldSince: startedAt, pid, pane: linkTo(pane), signal };
    note(seen, isLinked ? named : `codex-${pid}`, isLinked ? { presence } : { presence, facts: { cwd: runner.cwd } });
    seen.unsettled ||= unsettled;
  }
}

async function noteThread(look: Look, thread: Thread, terminal: Terminal | undefined): Promise<void> {
  const { scene, members, seen } = look;
  const { id, runner, loadedAt, mark, blank } = thread;
  const viewer = terminal?.runner ?? runner;
  const pane = terminal?.pane ?? (runner.role === 'script' ? await paneOf(runner.process, scene.inspector) : undefined);
  const shown = terminal ? ' for a terminal' : ' for no terminal';
  const presence: Presence = {
    holder: terminal || runner.role === 'editor' ? 'terminal' : 'background',
    because: runner.role === 'daemon' ? `the daemon ${MARKS[mark]}${shown}` : `a process ${MARKS[mark]}`,
    heldSince: loadedAt,
    pid: viewer.process.pid,
    pane: linkTo(pane),
  };
  const family = scene.sessions.filter((member) => topOf(member.id, members) === id);
  const { byThread, unsettled } = await signalsOf(look, thread, family, terminal);
  note(seen, id, { presence: { ...presence, signal: byThread.get(id) }, ...(blank && { facts: { cwd: viewer.cwd } }) });
  for (const [child, signal] of byThread)
    if (child !== id) note(seen, child, { presence: { ...presence, holder: 'background', signal } });
  seen.unsettled ||= unsettled;
}

async function signalsOf(
  { scene, hooks }: Look,
  thread: Thread,
  family: readonly Member[],
  terminal: Terminal | undefined,
): Promise<Signals> {
  const { member, loadedAt, runner, id } = thread;
  const isLive = ({ session: { turn } }: Member): boolean => (turn?.activeAt ?? Infinity) >= loadedAt;
  const busy = family.filter((each) => each.session.turn?.phase === 'started' && isLive(each));
  if (busy.length > 0) {
    const commands = busy.some(({ session }) => session.openCalls.length > 0) ? await commandsOf(runner, scene) : [];
    const progress = busy.map(async (each) =>
      progressOf(each, commands, await hooksOf(each, hooks.get(id), scene), scene),
    );
    const criesWolf = family.some(({ state }) => state.askedInPassing);
    return signalsInTurn(await Promise.all(progress), terminal?.pane, criesWolf, scene);
  }
  const turn = member?.session.turn;
  // A terminal that opens the thread later does not ask again.
  const offersPlan =
    terminal &&
    member?.state.turn.proposed &&
    turn?.phase === 'completed' &&
    (turn.at ?? 0) > terminal.runner.process.startedAt;
  return offersPlan ? signalAfterPlan(member, terminal, scene) : { byThread: new Map(), unsettled: false };
}

async function noteUnseen({ scene, members, hooks, seen }: Look): Promise<void> {
  for (const member of scene.sessions) {
    const top = topOf(member.id, members);
    const unseen = seen.sessions.get(top)?.presence ?? seen.others;
    if (unseen.holder !== 'unknown' || !hooks.has(top)) continue;
    const presence = presenceFromHooks(member, await hooksOf(member, hooks.get(top), scene), unseen, scene.now);
    if (presence) note(seen, member.id, { presence });
  }
}

/** The followed thread at the top of this one's line of parents. */
function topOf(id: string, members: ReadonlyMap<string, Member>): string {
  const line = new Set([id]);
  for (const child of line) {
    const parent = members.get(child)?.session.meta.parent;
    if (parent !== undefined && members.has(parent)) line.add(parent);
  }
  return [...line].at(-1) ?? id;
}

function note(seen: Observation, id: string, news: SessionObservation): void {
  seen.sessions.set(id, { ...seen.sessions.get(id), ...news });
}
