import { isoTime, jsonLines, type Beat, type Demo, type Tool } from '../demo.ts';

type Entry = [type: string, data: object];

const MODEL = 'gpt-5-mini';

export const demo: Demo = {
  roles: ['infra'],
  render({ id, home, cwd, branch, process, beats }) {
    const folder = `${home}/session-state/${id}`;
    const line = (at: number, [type, data]: Entry): object => ({ type, data, timestamp: isoTime(at) });
    const opened = process.startedAt + 1000;
    const start = { sessionId: id, producer: 'copilot-agent', startTime: isoTime(opened), context: { cwd, branch } };
    const lines = beats.flatMap((beat) => entriesOf(beat, cwd).map((entry) => line(beat.at, entry)));
    return {
      files: {
        [`${folder}/events.jsonl`]: jsonLines([line(opened, ['session.start', start]), ...lines]),
        [`${folder}/inuse.${process.pid}.lock`]: `${process.pid}\n`,
      },
    };
  },
};

function entriesOf(beat: Beat, cwd: string): Entry[] {
  const toolCallId = beat.id;
  const turnStart: Entry = ['assistant.turn_start', {}];
  const turnEnd: Entry = ['assistant.turn_end', {}];
  const message = (content: string, toolRequests: object[]): Entry => [
    'assistant.message',
    { messageId: beat.id, model: MODEL, content, toolRequests, outputTokens: 320 },
  ];
  switch (beat.kind) {
    case 'prompt':
      return [['user.message', { content: beat.text }], turnStart];
    case 'reply':
      return [message(beat.text, []), turnEnd];
    case 'call': {
      const { name, input } = toolOf(beat.tool, cwd);
      return [
        message('', [{ toolCallId, name, arguments: input }]),
        ['tool.execution_start', { toolCallId, toolName: name, arguments: input }],
      ];
    }
    case 'result':
      return [
        ['tool.execution_complete', { toolCallId, success: true, result: { content: beat.output } }],
        turnEnd,
        turnStart,
      ];
    default:
      return [];
  }
}

function toolOf(tool: Tool, cwd: string): { name: string; input: object } {
  if (tool.type === 'read')
    return { name: 'view', input: { path: `${cwd}/${tool.path}`, view_range: [tool.first, tool.last] } };
  return tool.type === 'run' ? { name: 'bash', input: { command: tool.command } } : { name: tool.type, input: tool };
}
