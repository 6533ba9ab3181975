// Short phrases for what an agent is doing and what it needs. They quote the transcript, so clean them before display.
import type { Action } from './events.ts';
import type { Request, Verdict } from './verdict.ts';

/** For each type of action, the verb for a request ("run") and the verb for work under way ("running"). */
const VERBS = {
  shell: ['run', 'running'],
  read: ['read', 'reading'],
  edit: ['edit', 'editing'],
  search: ['search for', 'searching for'],
  web: ['look up', 'looking up'],
  mcp: ['call', 'calling'],
  delegate: ['delegate', 'delegating'],
  question: ['answer', 'asking'],
  proposal: ['approve the plan', 'proposing'],
  other: ['use', 'using'],
} as const satisfies Record<Action['type'], readonly [string, string]>;

export function relativeTo(cwd: string | undefined, path: string): string {
  return cwd !== undefined && path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path;
}

/** What an action is about, with no verb: the command, the files, the question. */
export function subjectOf(action: Action, cwd: string | undefined): string {
  switch (action.type) {
    case 'shell':
      return action.command;
    case 'read':
      return relativeTo(cwd, action.path);
    case 'edit':
      return action.changes.map(({ path }) => relativeTo(cwd, path)).join(', ');
    case 'search':
      return action.path ? `${action.query} in ${relativeTo(cwd, action.path)}` : action.query;
    case 'web':
      return action.target;
    case 'mcp':
      return `${action.server}.${action.tool}`;
    case 'delegate':
      return action.task;
    case 'question':
      return action.questions.map(({ text }) => text).join(' ');
    case 'proposal':
      return action.text
        .trimStart()
        .split('\n', 1)
        .join('')
        .replace(/^#+\s*/, '');
    case 'other':
      return action.name;
  }
}

function describeRequest({ action, reason }: Request, cwd: string | undefined): string {
  if (!action) return reason ?? 'a prompt in its terminal';
  const subject = subjectOf(action, cwd);
  if (action.type === 'question') return subject || 'a question in its terminal';
  return `${VERBS[action.type][0]}${action.type === 'proposal' && subject ? ':' : ''} ${subject}`.trimEnd();
}

/** What the session needs of a person; `undefined` unless it is waiting or in error. */
export function needs(verdict: Verdict, cwd: string | undefined): string | undefined {
  if (verdict.state === 'error') return verdict.error;
  return verdict.request && describeRequest(verdict.request, cwd);
}

/** What an active session is doing: "running npm test", "thinking". */
export function doing({ running }: Verdict, cwd: string | undefined): string {
  return running ? `${VERBS[running.type][1]} ${subjectOf(running, cwd)}`.trimEnd() : 'thinking';
}
