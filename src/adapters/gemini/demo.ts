import { posix } from 'node:path';
import { isoTime, jsonLines, type Beat, type Demo, type Tool } from '../demo.ts';

const MODEL = 'gemini-2.5-pro';

export const demo: Demo = {
  roles: ['website', 'docs'],
  render({ id, home, cwd, process, beats, activity }) {
    const name = posix.basename(cwd);
    const startTime = isoTime(process.startedAt + 1000);
    const header = { sessionId: id, projectHash: name, startTime, lastUpdated: startTime, kind: 'main' };
    return {
      files: {
        [`${home}/tmp/${name}/.project_root`]: cwd,
        [`${home}/tmp/${name}/chats/session-2026-01-01T09-00-${id.slice(0, 8)}.jsonl`]: jsonLines([
          header,
          ...beats.flatMap(recordsOf),
        ]),
      },
      paneTitle: activity === 'working' ? `✦  Working… (${name})` : `◇  Ready (${name})`,
    };
  },
};

function recordsOf(beat: Beat): object[] {
  const { id } = beat;
  const timestamp = isoTime(beat.at);
  const tokens = {
    input: beat.contextTokens,
    cached: beat.contextTokens - 2000,
    output: 320,
    total: beat.contextTokens + 320,
  };
  const reply = { id, timestamp, type: 'gemini', content: '', tokens, model: MODEL };
  switch (beat.kind) {
    case 'prompt':
      return [{ id, timestamp, type: 'user', content: [{ text: beat.text }] }];
    case 'reply':
      return [{ ...reply, content: beat.text }];
    case 'call':
      return [{ ...reply, toolCalls: [{ id, ...toolOf(beat.tool), status: 'scheduled', timestamp }] }];
    case 'result': {
      const result = [{ functionResponse: { id, name: toolOf(beat.tool).name, response: { output: beat.output } } }];
      return [
        { ...reply, toolCalls: [{ id, ...toolOf(beat.tool), status: 'success', timestamp, result }] },
        { id: `${id}-result`, timestamp, type: 'user', content: result },
      ];
    }
    default:
      return [];
  }
}

function toolOf(tool: Tool): { name: string; args: object } {
  switch (tool.type) {
    case 'run':
      return { name: 'run_shell_command', args: { command: tool.command } };
    case 'read':
      return { name: 'read_file', args: { file_path: tool.path, start_line: tool.first, end_line: tool.last } };
    case 'edit':
      return { name: 'replace', args: { file_path: tool.path, old_string: tool.before, new_string: tool.after } };
    default:
      return { name: tool.type, args: tool };
  }
}
