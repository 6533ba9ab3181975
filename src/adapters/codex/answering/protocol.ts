// The daemon's requests as fleetwatch shows them, and the replies that they take. From Codex 0.177.
import type { FileEdit } from '../../../session/events.ts';
import type { Decision } from '../../../session/reply.ts';
import { typedCommand } from '../../../shell/typed.ts';
import { asObject, asObjects, asText, type Json } from '../../../store/json.ts';
import { digest } from '../../../text/digest.ts';
import type { ListedRequest } from '../../answering.ts';
import { detailLines, questionsAsked } from '../../shared/asked.ts';
import { recordedEdits } from '../records/items.ts';
import type { DaemonMessage } from './daemon.ts';

export const COMMAND = 'item/commandExecution/requestApproval';
export const PATCH = 'item/fileChange/requestApproval';
const QUESTION = 'item/tool/requestUserInput';
const MCP = 'mcpServer/elicitation/request';

/**
 * `undefined` for a request that cannot be shown whole, or whose Yes would grant more than one action: a form, wider
 * permissions. A patch's request names only its item, so `item` must be given.
 */
export function listedRequest(message: DaemonMessage, item: Json | undefined): ListedRequest | undefined {
  const asked = whatIsAsked(message, item);
  const { threadId, turnId, itemId, approvalId } = message.params;
  // The JSON-RPC id is a counter that starts again with the daemon, and an MCP call's request has no item.
  const identity = JSON.stringify([threadId, turnId, itemId, approvalId, message.id, asked]);
  return asked && { ...asked, answerId: digest(identity).slice(0, 16) };
}

function whatIsAsked({ method, params }: DaemonMessage, item?: Json): Omit<ListedRequest, 'answerId'> | undefined {
  const reason = asText(params.reason);
  switch (method) {
    case COMMAND: {
      const command = asText(params.command);
      if (!command || (params.kind ?? 'command') !== 'command') return undefined;
      const details = detailLines([
        ['network access', params.networkApprovalContext],
        ['extra permissions', params.additionalPermissions],
        ['environment', params.environmentId === 'local' ? undefined : params.environmentId],
      ]);
      return { action: { type: 'shell', command: typedCommand(command), cwd: asText(params.cwd) }, reason, details };
    }
    case PATCH:
      return item && !params.grantRoot ? { action: { type: 'edit', changes: editsOf(item) }, reason } : undefined;
    case QUESTION:
      return { action: { type: 'question', questions: questionsAsked(asObjects(params.questions)) } };
    case MCP: {
      const { codex_approval_kind: kind, tool_name: tool, tool_params: input } = asObject(params._meta);
      if (kind !== 'mcp_tool_call' || typeof tool !== 'string') return undefined;
      return { action: { type: 'mcp', server: asText(params.serverName) ?? '', tool, input } };
    }
    default:
      return undefined;
  }
}

/** `diff` holds a file's whole text where it is added or deleted. */
function editsOf({ changes }: Json): FileEdit[] {
  const byPath = asObjects(changes).map(({ path, kind, diff }) => [
    asText(path) ?? '',
    { ...asObject(kind), content: diff, unified_diff: diff },
  ]);
  return recordedEdits(Object.fromEntries(byPath));
}

/** `decline` lets the turn go on. It works though a request lists only `cancel`, which ends the turn. */
export function replyTo({ method, params }: DaemonMessage, decision: Decision): object {
  const isAllowed = decision.type === 'allow';
  if (method === MCP) return { action: isAllowed ? 'accept' : 'decline', content: isAllowed ? {} : null, _meta: null };
  if (method !== QUESTION) return { decision: isAllowed ? 'accept' : 'decline' };
  if (decision.type !== 'answers') return { answers: {} };
  const answers = asObjects(params.questions).map(({ id }, at) => [id, { answers: decision.answers[at] }] as const);
  return { answers: Object.fromEntries(answers) as Json };
}

export function promptInput(text: string): object[] {
  return [{ type: 'text', text, text_elements: [] }];
}
