import type { Machine } from '../../machine/source/source.ts';
import type { TranscriptName } from '../../store/files.ts';

const SESSION = /^projects\/[^/]+\/(?!agent-[^/]+\.jsonl$)([^/]+)\.jsonl$/;
/** A workflow keeps its agents in a folder of its own. Before 2.1 they lay beside the sessions. */
const SUBAGENT = /^projects\/[^/]+\/(?:(?<parent>[^/]+)\/subagents\/(?:.+\/)?)?agent-(?<agent>[^/]+)\.jsonl$/;
/** Chores that Claude Code runs as agents, each on a copy of its session. */
const CHORE = /^a(compact|prompt_suggestion|side_question)-/;

export function home(user: Pick<Machine, 'home' | 'env'>): string {
  return user.env.CLAUDE_CONFIG_DIR || `${user.home}/.claude`;
}

export function identify(path: string): TranscriptName | undefined {
  const id = SESSION.exec(path)?.[1];
  if (id) return { id };
  const { parent, agent } = SUBAGENT.exec(path)?.groups ?? {};
  return agent && !CHORE.test(agent) ? { id: agent, parent } : undefined;
}

/** The name of the folder below `projects` that holds the sessions run in `cwd`. */
export function projectFolder(cwd: string): string {
  return cwd.replace(/[^a-zA-Z0-9]/g, '-');
}
