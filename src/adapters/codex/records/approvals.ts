import { posix } from 'node:path';
import type { Action, Asks } from '../../../session/events.ts';
import { asObject, asText } from '../../../store/json.ts';
import type { ThreadSettings } from './state.ts';

/** Whether approvals go to a person at all. `codex exec` refuses them, whatever policy it records. */
export function asksPeople({ headless, policy, reviewer = 'user' }: ThreadSettings): boolean {
  return !headless && policy !== 'never' && reviewer === 'user';
}

export function approvalOf(action: Action, input: unknown, settings: ThreadSettings): { asks?: Asks; reason?: string } {
  const args = asObject(input);
  const asks = asksPeople(settings) ? likelihood(action, isEscalated(input), settings) : undefined;
  return { asks, reason: asText(args.justification ?? args.reason) };
}

export function isEscalated(input: unknown): boolean {
  const { sandbox_permissions: wanted = 'use_default', with_escalated_permissions } = asObject(input);
  return (wanted !== 'use_default' && wanted !== null) || with_escalated_permissions === true;
}

function likelihood(action: Action, escalated: boolean, { cwd, policy, sandbox }: ThreadSettings): Asks | undefined {
  const unconfined = sandbox === 'danger-full-access' && policy !== 'untrusted';
  switch (action.type) {
    case 'shell':
      if (escalated) return unconfined ? 'possibly' : 'likely';
      return policy === 'untrusted' || policy === 'on-failure' ? 'possibly' : undefined;
    case 'edit': {
      if (unconfined) return undefined;
      const leaves = action.changes.some(
        ({ path }) => cwd !== undefined && !posix.resolve(cwd, path).startsWith(`${cwd}/`),
      );
      return leaves || sandbox === 'read-only' || policy === 'untrusted' ? 'likely' : 'possibly';
    }
    case 'mcp':
      return unconfined ? undefined : 'possibly';
    case 'other':
      return action.name === 'request_permissions' ? 'likely' : undefined;
    default:
      return undefined;
  }
}
