import type { Meta } from '../../session/events.ts';
import { digest } from '../../text/digest.ts';
import { inertJson } from '../../text/inert-json.ts';
import type { Json } from '../../store/json.ts';
import { assistantMessage, initMessage, resultMessage, userMessage } from './messages.ts';
import type { Step } from './steps.ts';
import { toolUses, type ToolUse } from './tools.ts';
import type { ExportFormat } from './writer.ts';

const MAX_DECLINED = 100;

/** One JSON message a line, as `claude -p --output-format stream-json` prints. A record always gives the same bytes. */
export function streamJson(): ExportFormat {
  let meta: Meta = {};
  let uuidPrefix = '';
  let lines = 0;
  let replies = 0;
  const declined: ToolUse[] = [];

  function line(message: Json, at?: number): string {
    const uuid = uuidPrefix + (lines++).toString(16).padStart(12, '0');
    const timestamp = at === undefined ? undefined : (new Date(at).toJSON() ?? undefined);
    return `${inertJson({ ...message, session_id: meta.id ?? '', uuid, timestamp })}\n`;
  }

  function messagesOf(step: Step): Json[] {
    switch (step.kind) {
      case 'start':
        meta = step.meta;
        uuidPrefix = uuidPrefixOf(meta.id ?? '');
        return [initMessage(meta)];
      case 'prompt':
        return [userMessage({ type: 'text', text: step.text })];
      case 'reply':
        return [assistantMessage(`msg_${++replies}`, { type: 'text', text: step.text, citations: null }, step.model)];
      case 'call':
        return toolUses(step, meta.cwd).map((use) =>
          assistantMessage(`msg_${++replies}`, { type: 'tool_use', ...use }, step.model),
        );
      case 'result': {
        const { outcome, exitCode = null, output } = step;
        const uses = toolUses(step, meta.cwd);
        if (outcome === 'declined') declined.push(...uses.slice(0, MAX_DECLINED - declined.length));
        return uses.map(({ id }) => ({
          ...userMessage({ type: 'tool_result', tool_use_id: id, content: output, is_error: outcome !== 'ok' }),
          tool_use_result: { outcome, exit_code: exitCode },
        }));
      }
      case 'compaction': {
        const compact_metadata = { trigger: 'auto', pre_tokens: step.contextTokens ?? 0 };
        return [{ type: 'system', subtype: 'compact_boundary', compact_metadata }];
      }
      case 'plan':
      case 'stopped':
        return [];
    }
  }

  return {
    step: (step) =>
      messagesOf(step)
        .map((message) => line(message, step.at))
        .join(''),
    end: (summary) => line(resultMessage(summary, declined)),
  };
}

/** All of a version 8 UUID but its last group. */
function uuidPrefixOf(sessionId: string): string {
  const hex = digest(sessionId);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(12, 15)}-8${hex.slice(15, 18)}-`;
}
