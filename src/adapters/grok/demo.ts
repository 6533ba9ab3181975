import { isoTime, jsonLines, type PlayedStep, type Demo, type DemoTool } from '../demo.ts';

const MODEL = 'grok-code-fast-1';

export const demo: Demo = {
  stories: ['mood', 'notebooks'],
  render({ id, home, cwd, process, steps, activity }) {
    const folder = `${home}/sessions/${encodeURIComponent(cwd)}/${id}`;
    const opened = isoTime(process.startedAt + 1000);
    const events = steps.flatMap((step) => eventsOf(step).map((event) => ({ ts: isoTime(step.at), ...event })));
    const updates = steps.flatMap((step) =>
      updatesOf(step).map((update) => ({
        timestamp: Math.floor(step.at / 1000),
        method: 'session/update',
        params: { sessionId: id, update },
      })),
    );
    const files = {
      [`${folder}/summary.json`]: JSON.stringify({ info: { id, cwd }, created_at: opened, current_model_id: MODEL }),
      [`${folder}/events.jsonl`]: jsonLines(events),
      [`${folder}/updates.jsonl`]: jsonLines(updates),
    };
    // All sessions share this list, so only one of the stories may be running.
    if (activity !== 'exited')
      files[`${home}/active_sessions.json`] = JSON.stringify([
        { session_id: id, pid: process.pid, cwd, opened_at: opened },
      ]);
    return { files, holds: `${folder}/events.jsonl` };
  },
};

function eventsOf(step: PlayedStep): object[] {
  if (step.kind === 'prompt') return [{ type: 'turn_started', model_id: MODEL }];
  if (step.kind === 'reply') return [{ type: 'turn_ended', outcome: 'completed' }];
  if (!('tool' in step)) return [];
  const tool_name = toolOf(step.tool).title;
  if (step.kind === 'result') return [{ type: 'tool_completed', tool_name, tool_call_id: step.id, outcome: 'success' }];
  return [
    { type: 'tool_started', tool_name },
    { type: 'permission_requested', tool_name },
    { type: 'permission_resolved', tool_name, decision: 'allow' },
  ];
}

function updatesOf(step: PlayedStep): object[] {
  const chunk = (sessionUpdate: string, text: string): object => ({ sessionUpdate, content: { type: 'text', text } });
  switch (step.kind) {
    case 'prompt':
      return [chunk('user_message_chunk', step.text)];
    case 'remark':
      return [chunk('agent_message_chunk', step.text)];
    case 'reply': {
      const usage = { inputTokens: step.contextTokens, outputTokens: 900, cachedReadTokens: step.contextTokens - 2000 };
      return [
        chunk('agent_message_chunk', step.text),
        { sessionUpdate: 'turn_completed', stop_reason: 'end_turn', usage },
      ];
    }
    case 'plan':
      return [{ sessionUpdate: 'plan', entries: step.todos.map(({ text, status }) => ({ content: text, status })) }];
    case 'call':
      return [{ sessionUpdate: 'tool_call', toolCallId: step.id, ...toolOf(step.tool) }];
    case 'result': {
      const content = [{ type: 'content', content: { type: 'text', text: step.output } }];
      return [{ sessionUpdate: 'tool_call_update', toolCallId: step.id, status: 'completed', content }];
    }
    default:
      return [];
  }
}

function toolOf(tool: DemoTool): { title: string; rawInput: object } {
  switch (tool.type) {
    case 'run':
      return { title: 'run_terminal_command', rawInput: { command: tool.command } };
    case 'read':
      return { title: 'read_file', rawInput: { target_file: tool.path } };
    case 'edit':
      return {
        title: 'search_replace',
        rawInput: { file_path: tool.path, old_string: tool.before, new_string: tool.after },
      };
    default:
      return { title: tool.type, rawInput: tool };
  }
}
