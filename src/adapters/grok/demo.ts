import { isoTime, jsonLines, type Beat, type Demo, type Tool } from '../demo.ts';

const MODEL = 'grok-code-fast-1';

export const demo: Demo = {
  roles: ['mood', 'notebooks'],
  render({ id, home, cwd, process, beats, activity }) {
    const folder = `${home}/sessions/${encodeURIComponent(cwd)}/${id}`;
    const opened = isoTime(process.startedAt + 1000);
    const events = beats.flatMap((beat) => eventsOf(beat).map((event) => ({ ts: isoTime(beat.at), ...event })));
    const updates = beats.flatMap((beat) =>
      updatesOf(beat).map((update) => ({
        timestamp: Math.floor(beat.at / 1000),
        method: 'session/update',
        params: { sessionId: id, update },
      })),
    );
    const files = {
      [`${folder}/summary.json`]: JSON.stringify({ info: { id, cwd }, created_at: opened, current_model_id: MODEL }),
      [`${folder}/events.jsonl`]: jsonLines(events),
      [`${folder}/updates.jsonl`]: jsonLines(updates),
    };
    // All sessions share this list, so only one of the roles may be running.
    if (activity !== 'exited')
      files[`${home}/active_sessions.json`] = JSON.stringify([
        { session_id: id, pid: process.pid, cwd, opened_at: opened },
      ]);
    return { files, holds: `${folder}/events.jsonl` };
  },
};

function eventsOf(beat: Beat): object[] {
  if (beat.kind === 'prompt') return [{ type: 'turn_started', model_id: MODEL }];
  if (beat.kind === 'reply') return [{ type: 'turn_ended', outcome: 'completed' }];
  if (!('tool' in beat)) return [];
  const tool_name = toolOf(beat.tool).title;
  if (beat.kind === 'result') return [{ type: 'tool_completed', tool_name, tool_call_id: beat.id, outcome: 'success' }];
  return [
    { type: 'tool_started', tool_name },
    { type: 'permission_requested', tool_name },
    { type: 'permission_resolved', tool_name, decision: 'allow' },
  ];
}

function updatesOf(beat: Beat): object[] {
  const chunk = (sessionUpdate: string, text: string): object => ({ sessionUpdate, content: { type: 'text', text } });
  switch (beat.kind) {
    case 'prompt':
      return [chunk('user_message_chunk', beat.text)];
    case 'remark':
      return [chunk('agent_message_chunk', beat.text)];
    case 'reply': {
      const usage = { inputTokens: beat.contextTokens, outputTokens: 900, cachedReadTokens: beat.contextTokens - 2000 };
      return [
        chunk('agent_message_chunk', beat.text),
        { sessionUpdate: 'turn_completed', stop_reason: 'end_turn', usage },
      ];
    }
    case 'plan':
      return [{ sessionUpdate: 'plan', entries: beat.todos.map(({ text, status }) => ({ content: text, status })) }];
    case 'call':
      return [{ sessionUpdate: 'tool_call', toolCallId: beat.id, ...toolOf(beat.tool) }];
    case 'result': {
      const content = [{ type: 'content', content: { type: 'text', text: beat.output } }];
      return [{ sessionUpdate: 'tool_call_update', toolCallId: beat.id, status: 'completed', content }];
    }
    default:
      return [];
  }
}

function toolOf(tool: Tool): { title: string; rawInput: object } {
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
