import type { Demo, DemoTool, PlayedStep } from '../demo.ts';

const MODEL = 'claude-sonnet-4-5';

export const demo: Demo = {
  stories: ['icons'],
  render({ id, home, cwd, branch, title, process, steps, activity }) {
    const status = activity === 'blocked' ? 'pending' : activity === 'working' ? 'running' : 'idle';
    const manifest = { pid: process.pid, status, interactive: true, cwd, metadata: { title, git: { branch } } };
    const messages = steps.flatMap((step) => messagesOf(step).map((message) => ({ ...message, ts: step.at })));
    return {
      files: {
        [`${home}/sessions/${id}/${id}.json`]: JSON.stringify(manifest),
        [`${home}/sessions/${id}/${id}.messages.json`]: JSON.stringify({ messages }),
      },
    };
  },
};

function messagesOf(step: PlayedStep): object[] {
  const metrics = { inputTokens: step.contextTokens, cacheReadTokens: step.contextTokens - 2000, outputTokens: 320 };
  const reply = (part: object): object[] => [{ role: 'assistant', modelInfo: { id: MODEL }, metrics, content: [part] }];
  switch (step.kind) {
    case 'prompt':
      return [{ role: 'user', content: step.text }];
    case 'reply':
      return reply({ type: 'text', text: step.text });
    case 'call':
      return reply({ type: 'tool_use', id: step.id, ...toolOf(step.tool) });
    case 'result':
      return [{ role: 'user', content: [{ type: 'tool_result', tool_use_id: step.id, content: step.output }] }];
    default:
      return [];
  }
}

function toolOf(tool: DemoTool): { name: string; input: object } {
  if (tool.type === 'read')
    return { name: 'read_files', input: { files: [{ path: tool.path, start_line: tool.first, end_line: tool.last }] } };
  return { name: tool.type === 'run' ? 'run_commands' : tool.type, input: tool };
}
