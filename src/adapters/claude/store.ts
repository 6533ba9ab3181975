import type { Machine } from '../../machine/source/source.ts';
import type { TranscriptName } from '../../store/files.ts';

const SESSION = /^projects\/[^/]+\/([^/]+)\.jsonl$/;
/** A workflow keeps its agents in a folder of its own. Before 2.1 they lay beside the sessions. */
const SUBAGENT = /^projects\/[^/]+\/(?:(?<parent>[^/]+)\/subagents\/(?:.+\/)?)?agent-(?<agent>[^/]+)\.jsonl$/;
/** Chores that Claude Code runs as agents, each on a copy of its session. */
const CHORE = /^a(compact|prompt_suggestion|side_question)-/;

export function home(user: Pick<Machine, 'home' | 'env'>): string {
  return user.env.CLAUDE_CONFIG_DIR || `${user.home}/.claude`;
}

export function identify(path: string): TranscriptName | undefined {
  const { parent, agent } = SUBAGENT.exec(path)?.groups ?? {};
  if (agent) return CHORE.test(agent) ? undefined : { id: agent, parent };
  const id = SESSION.exec(path)?.[1];
  return id ? { id } : undefined;
}

/** The name of the folder below `projects` that holds the sessions run in `cwd`. */
export function projectFolder(cwd: string): string {
  return cwd.replace(/[^a-zA-Z0-9]/g, '-');
}
