import { type Demo, type DemoTool, isoTime, jsonLines, type PlayedStep } from '../demo.ts';

const MODEL = 'claude-sonnet-4-5';

export const demo: Demo = {
  stories: ['parser'],
  render({ id, home, cwd, process, steps }) {
    const header = { type: 'session', version: 3, id, timestamp: isoTime(process.startedAt + 1000), cwd };
    const lines = steps.flatMap((step) =>
      messagesOf(step).map((message) => ({ type: 'message', timestamp: isoTime(step.at), message })),
    );
    const path = `${home}/sessions/-${cwd.replaceAll('/', '-')}--/2026-01-01T09-00-00-000Z_${id}.jsonl`;
    return { files: { [path]: jsonLines([header, ...lines]) } };
  },
};

function messagesOf(step: PlayedStep): object[] {
  const usage = { input: 2000, cacheRead: step.contextTokens - 2000, output: 320 };
  const reply = (stopReason: string, part: object): object[] => [
    { role: 'assistant', model: MODEL, usage, stopReason, content: [part] },
  ];
  switch (step.kind) {
    case 'prompt':
      return [{ role: 'user', content: step.text }];
    case 'reply':
      return reply('stop', { type: 'text', text: step.text });
    case 'call':
      return reply('toolUse', { type: 'toolCall', id: step.id, ...toolOf(step.tool) });
    case 'result':
      return [{ role: 'toolResult', toolCallId: step.id, toolName: toolOf(step.tool).name, content: step.output }];
    default:
      return [];
  }
}

function toolOf(tool: DemoTool): { name: string; arguments: object } {
  if (tool.type === 'read')
    return { name: 'read', arguments: { path: tool.path, offset: tool.first, limit: tool.last - tool.first + 1 } };
  return { name: tool.type === 'run' ? 'bash' : tool.type, arguments: tool };
}
