// A terminal keeps `sessions/<pid>.json` from its start to its exit, and a kill leaves it behind. That file also holds the
// token to the process's socket, so only the few fields named here are ever taken from it.
import { asNumber, asObject, asText } from '../../store/json.ts';
import {
  agentThatWrote,
  type Claim,
  type Claims,
  hasFlag,
  likelySession,
  type LivenessContext,
  nobody,
  type ProgramRule,
  type FollowedSession,
  isInTurn,
  unclaimed,
  unknown,
} from '../liveness/index.ts';
import { leftAtRest } from '../liveness/matching.ts';
import type { QwenState } from './records.ts';
import { home, subagentMetaOf } from './store.ts';

const TOOLS = /^(auth|board|channel|extensions|hooks|mcp|sandbox|sessions|update)$/;
const CLOSED = 'no running process has it open';

const isMain = ({ file }: FollowedSession): boolean => !subagentMetaOf(file.path);

export const program: ProgramRule = {
  command: 'qwen',
  npmPackage: '@qwen-code/qwen-code',
  home,
  isTool: (args) => TOOLS.test(args[0] ?? '') || hasFlag(args, /^(-[vhl]|--version|--help|--list-extensions)$/),
  // A prompt given with no flag runs once and exits.
  isHeadless: (args) => /^[^-]/.test(args[0] ?? '') || hasFlag(args, /^(-p|--prompt|--acp)(=|$)/),
};

export async function claims(context: LivenessContext<QwenState>): Promise<Claims> {
  const { agents, processes, sessions, files, inspector } = context;
  const pidFiles = (files.inside(`${context.home}/sessions`) ?? []).filter(({ path }) => /\/\d+\.json$/.test(path));
  const ownNamespace = pidFiles.length > 0 ? (await inspector.processTableId()).pidNamespace : undefined;
  const held = new Map<string, Claim>();
  // An interrupt before the first token is not recorded. Only a kill leaves a pid file, so the others did not crash.
  const known = new Map(
    [...sessions.values()].flatMap((each) =>
      processes && isInTurn(each) && isMain(each) ? [leftAtRest(each, CLOSED)] : [],
    ),
  );
  for (const { path, modifiedAt } of pidFiles) {
    const { sessionId, pid, pidNs, cwd } = asObject(await files.json(path));
    const id = asText(sessionId);
    if (id === undefined) continue;
    known.delete(id);
    const isForeign = ownNamespace && typeof pidNs === 'number' && ownNamespace !== `pid:[${pidNs}]`;
    const agent = isForeign ? undefined : agentThatWrote(agents, asNumber(pid), modifiedAt);
    if (agent) held.set(id, { id, agent, facts: { cwd: asText(cwd) }, because: 'a running process has registered it' });
    else if (isForeign && sessions.has(id))
      known.set(id, { presence: unknown('its process is in another pid namespace') });
  }
  // A headless run registers nothing, and nor do older versions.
  for (const agent of unclaimed(agents, held.values())) {
    const free = [...sessions.values()].filter((each) => !held.has(each.id) && isMain(each));
    const id = likelySession(agent, free);
    if (id !== undefined) held.set(id, { id, agent, because: 'a process runs in its folder' });
  }
  return { claims: [...held.values()], known, others: nobody(CLOSED) };
}
