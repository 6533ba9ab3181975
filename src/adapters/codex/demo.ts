import { posix } from 'node:path';
import { isoTime, jsonLines, type PlayedStep, type Demo, type DemoSession, type DemoTool } from '../demo.ts';

type RolloutEntry = [type: string, payload: object];

const MODEL = 'gpt-5.5';
const WINDOW = 258_400;
const OUTPUT_TOKENS = 320;
const PREFIXES = { blocked: '[ ! ] Action Required | ', working: '⠹ ', resting: '', exited: '' };

export const demo: Demo = {
  stories: ['billing', 'tokens', 'etl', 'search', 'trainer'],
  render(session) {
    const { id, home, cwd, activity, open, steps } = session;
    const lock = `${home}/thread-writer-locks/${id}.lock`;
    const running = activity === 'working' && open && commandOf(open);
    const env = { CODEX_THREAD_ID: id, CODEX_TOOL_CALL_ID: steps.at(-1)?.id ?? '' };
    return {
      // The path never changes, though the demo's times do when it starts over.
      files: { [`${home}/sessions/2026/01/01/rollout-2026-01-01T09-00-00-${id}.jsonl`]: rollout(session), [lock]: '' },
      holds: lock,
      paneTitle: PREFIXES[activity] + posix.basename(cwd),
      command: running ? { argv: ['/bin/bash', '-lc', running], env } : undefined,
    };
  },
};

function rollout({ id, cwd, branch, process, steps }: DemoSession): string {
  const line = (at: number, [type, payload]: RolloutEntry): object => ({ timestamp: isoTime(at), type, payload });
  const meta = {
    id,
    cwd,
    originator: 'codex-tui',
    cli_version: '0.177.3',
    source: 'cli',
    history_mode: 'paginated',
    git: { branch },
  };
  const lines = [line(process.startedAt + 1000, ['session_meta', meta])];
  const requests: PlayedStep[] = [];
  for (const step of steps) {
    const entries = entriesOf(step, cwd);
    if (step.kind === 'result') {
      requests.push(step);
      entries.push(tokenCount(step, requests));
    }
    lines.push(...entries.map((entry) => line(step.at, entry)));
  }
  return jsonLines(lines);
}

function entriesOf(step: PlayedStep, cwd: string): RolloutEntry[] {
  const call_id = step.id;
  switch (step.kind) {
    case 'prompt':
      return [
        ['event_msg', { type: 'task_started', model_context_window: WINDOW }],
        ['turn_context', { cwd, model: MODEL, approval_policy: 'on-request', approvals_reviewer: 'user' }],
        item({ type: 'UserMessage', content: [{ type: 'text', text: step.text }] }),
      ];
    case 'remark':
      return [message(step.text, 'commentary')];
    case 'reply':
      return [
        message(step.text, 'final_answer'),
        ['event_msg', { type: 'task_complete', last_agent_message: step.text }],
      ];
    case 'plan': {
      const plan = step.todos.map(({ text, status }) => ({ step: text, status }));
      return [functionCall(call_id, 'update_plan', { plan }), functionOutput(call_id, 'Plan updated')];
    }
    case 'call':
      return [callOf(call_id, step.tool)];
    case 'result':
      if (step.tool.type === 'edit')
        return [['response_item', { type: 'custom_tool_call_output', call_id, output: 'Success.' }]];
      return [
        execution(step, cwd),
        functionOutput(
          call_id,
          `Wall time: 1 seconds\nProcess exited with code ${step.exitCode}\nOutput:\n${step.output}`,
        ),
      ];
    case 'compaction':
      return [['compacted', { message: '' }], item({ type: 'ContextCompaction' })];
    default:
      return [];
  }
}

function callOf(call_id: string, tool: DemoTool): RolloutEntry {
  if (tool.type === 'edit') {
    const input = `*** Begin Patch\n*** Update File: ${tool.path}\n@@\n${tool.before.replace(/^/gm, '-')}\n${tool.after.replace(/^/gm, '+')}\n*** End Patch`;
    return ['response_item', { type: 'custom_tool_call', name: 'apply_patch', call_id, input }];
  }
  const escalation = tool.type === 'run' &&
    tool.asks && { sandbox_permissions: 'require_escalated', justification: tool.reason };
  return functionCall(call_id, 'exec_command', { cmd: commandOf(tool), ...escalation });
}

function commandOf(tool: DemoTool): string | undefined {
  if (tool.type === 'read') return `sed -n '${tool.first},${tool.last}p' ${tool.path}`;
  return tool.type === 'run' ? tool.command : undefined;
}

function execution({ id, tool, output, exitCode }: PlayedStep & { kind: 'result' }, cwd: string): RolloutEntry {
  const outcome = { status: exitCode === 0 ? 'completed' : 'failed', exit_code: exitCode, aggregated_output: output };
  return item({
    type: 'CommandExecution',
    id,
    command: ['/bin/bash', '-lc', commandOf(tool)],
    cwd: `file://${cwd}`,
    ...outcome,
  });
}

function tokenCount(latest: PlayedStep, requests: readonly PlayedStep[]): RolloutEntry {
  const info = { total_token_usage: usage(requests), last_token_usage: usage([latest]), model_context_window: WINDOW };
  const primary = { used_percent: 42, window_minutes: 300, resets_at: Math.round(latest.at / 1000) + 2 * 60 * 60 };
  return ['event_msg', { type: 'token_count', info, rate_limits: { primary } }];
}

function usage(requests: readonly PlayedStep[]): object {
  const input_tokens = requests.reduce((sum, { contextTokens }) => sum + contextTokens, 0);
  const output_tokens = OUTPUT_TOKENS * requests.length;
  const cached_input_tokens = input_tokens - 2000 * requests.length;
  return { input_tokens, cached_input_tokens, output_tokens, total_tokens: input_tokens + output_tokens };
}

function item(body: object): RolloutEntry {
  return ['event_msg', { type: 'item_completed', item: body }];
}

function message(text: string, phase: string): RolloutEntry {
  return item({ type: 'AgentMessage', content: [{ type: 'Text', text }], phase });
}

function functionCall(call_id: string, name: string, input: object): RolloutEntry {
  return ['response_item', { type: 'function_call', name, call_id, arguments: JSON.stringify(input) }];
}

function functionOutput(call_id: string, output: string): RolloutEntry {
  return ['response_item', { type: 'function_call_output', call_id, output }];
}
