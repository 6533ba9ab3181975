import { posix } from 'node:path';
import { isoTime, jsonLines, type PlayedStep, type Demo, type DemoTool } from '../demo.ts';

const MODEL = 'gemini-2.5-pro';

export const demo: Demo = {
  stories: ['website', 'docs'],
  render({ id, home, cwd, process, steps, activity }) {
    const name = posix.basename(cwd);
    const startTime = isoTime(process.startedAt + 1000);
    const header = { sessionId: id, projectHash: name, startTime, lastUpdated: startTime, kind: 'main' };
    return {
      files: {
        [`${home}/tmp/${name}/.project_root`]: cwd,
        [`${home}/tmp/${name}/chats/session-2026-01-01T09-00-${id.slice(0, 8)}.jsonl`]: jsonLines([
          header,
          ...steps.flatMap(recordsOf),
        ]),
      },
      paneTitle: activity === 'working' ? `✦  Working… (${name})` : `◇  Ready (${name})`,
    };
  },
};

function recordsOf(step: PlayedStep): object[] {
  const { id } = step;
  const timestamp = isoTime(step.at);
  const tokens = {
    input: step.contextTokens,
    cached: step.contextTokens - 2000,
    output: 320,
    total: step.contextTokens + 320,
  };
  const reply = { id, timestamp, type: 'gemini', content: '', tokens, model: MODEL };
  switch (step.kind) {
    case 'prompt':
      return [{ id, timestamp, type: 'user', content: [{ text: step.text }] }];
    case 'reply':
      return [{ ...reply, content: step.text }];
    case 'call':
      return [{ ...reply, toolCalls: [{ id, ...toolOf(step.tool), status: 'scheduled', timestamp }] }];
    case 'result': {
      const result = [{ functionResponse: { id, name: toolOf(step.tool).name, response: { output: step.output } } }];
      return [
        { ...reply, toolCalls: [{ id, ...toolOf(step.tool), status: 'success', timestamp, result }] },
        { id: `${id}-result`, timestamp, type: 'user', content: result },
      ];
    }
    default:
      return [];
  }
}

function toolOf(tool: DemoTool): { name: string; args: object } {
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
