import { type Demo, type DemoTool, isoTime, jsonLines, type PlayedStep } from '../demo.ts';

const MODEL = 'qwen3-coder-plus';

export const demo: Demo = {
  stories: ['locales'],
  render({ id, home, cwd, branch, process, steps }) {
    const envelope = { sessionId: id, cwd, gitBranch: branch };
    const lines = steps.flatMap((step) =>
      recordsOf(step).map((record) => ({ ...envelope, timestamp: isoTime(step.at), ...record })),
    );
    return {
      files: {
        [`${home}/projects/${cwd.replaceAll('/', '-')}/chats/${id}.jsonl`]: jsonLines(lines),
        [`${home}/sessions/${process.pid}.json`]: JSON.stringify({ pid: process.pid, sessionId: id, cwd }),
      },
    };
  },
};

function recordsOf(step: PlayedStep): object[] {
  const usageMetadata = {
    promptTokenCount: step.contextTokens,
    cachedContentTokenCount: step.contextTokens - 2000,
    candidatesTokenCount: 320,
  };
  const reply = (part: object): object[] => [
    { type: 'assistant', model: MODEL, usageMetadata, message: { parts: [part] } },
  ];
  switch (step.kind) {
    case 'prompt':
      return [{ type: 'user', message: { parts: [{ text: step.text }] } }];
    case 'reply':
      return reply({ text: step.text });
    case 'call':
      return reply({ functionCall: { id: step.id, ...toolOf(step.tool) } });
    case 'result':
      return [
        {
          type: 'tool_result',
          message: { parts: [{ functionResponse: { id: step.id, response: { output: step.output } } }] },
        },
      ];
    default:
      return [];
  }
}

function toolOf(tool: DemoTool): { name: string; args: object } {
  if (tool.type === 'read')
    return {
      name: 'read_file',
      args: { file_path: tool.path, offset: tool.first - 1, limit: tool.last - tool.first + 1 },
    };
  return { name: tool.type === 'run' ? 'run_shell_command' : tool.type, args: tool };
}
