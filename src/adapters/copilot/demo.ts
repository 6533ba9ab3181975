import { isoTime, jsonLines, type PlayedStep, type Demo, type DemoTool } from '../demo.ts';

type EventEntry = [type: string, data: object];

const MODEL = 'gpt-5-mini';

export const demo: Demo = {
  stories: ['infra'],
  render({ id, home, cwd, branch, process, steps }) {
    const folder = `${home}/session-state/${id}`;
    const line = (at: number, [type, data]: EventEntry): object => ({ type, data, timestamp: isoTime(at) });
    const opened = process.startedAt + 1000;
    const start = { sessionId: id, producer: 'copilot-agent', startTime: isoTime(opened), context: { cwd, branch } };
    const lines = steps.flatMap((step) => entriesOf(step, cwd).map((entry) => line(step.at, entry)));
    return {
      files: {
        [`${folder}/events.jsonl`]: jsonLines([line(opened, ['session.start', start]), ...lines]),
        [`${folder}/inuse.${process.pid}.lock`]: `${process.pid}\n`,
      },
    };
  },
};

function entriesOf(step: PlayedStep, cwd: string): EventEntry[] {
  const toolCallId = step.id;
  const turnStart: EventEntry = ['assistant.turn_start', {}];
  const turnEnd: EventEntry = ['assistant.turn_end', {}];
  const message = (content: string, toolRequests: object[]): EventEntry => [
    'assistant.message',
    { messageId: step.id, model: MODEL, content, toolRequests, outputTokens: 320 },
  ];
  switch (step.kind) {
    case 'prompt':
      return [['user.message', { content: step.text }], turnStart];
    case 'reply':
      return [message(step.text, []), turnEnd];
    case 'call': {
      const { name, input } = toolOf(step.tool, cwd);
      return [
        message('', [{ toolCallId, name, arguments: input }]),
        ['tool.execution_start', { toolCallId, toolName: name, arguments: input }],
      ];
    }
    case 'result':
      return [
        ['tool.execution_complete', { toolCallId, success: true, result: { content: step.output } }],
        turnEnd,
        turnStart,
      ];
    default:
      return [];
  }
}

function toolOf(tool: DemoTool, cwd: string): { name: string; input: object } {
  if (tool.type === 'read')
    return { name: 'view', input: { path: `${cwd}/${tool.path}`, view_range: [tool.first, tool.last] } };
  return tool.type === 'run' ? { name: 'bash', input: { command: tool.command } } : { name: tool.type, input: tool };
}
