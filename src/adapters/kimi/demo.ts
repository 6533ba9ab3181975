import { type Demo, type DemoTool, jsonLines, type PlayedStep } from '../demo.ts';

const MODEL = 'kimi-k2-thinking';

export const demo: Demo = {
  stories: ['invoices'],
  render({ id, home, cwd, title, process, steps }) {
    const folder = `${home}/sessions/wd_demo/session_${id}`;
    const header = { type: 'metadata', protocol_version: '1.5', created_at: process.startedAt + 1000 };
    const lines = steps.flatMap((step) => recordsOf(step).map((record) => ({ ...record, time: step.at })));
    return {
      files: {
        [`${folder}/state.json`]: JSON.stringify({ cwd, title }),
        [`${folder}/agents/main/wire.jsonl`]: jsonLines([header, ...lines]),
      },
    };
  },
};

function recordsOf(step: PlayedStep): object[] {
  const loop = (event: object): object => ({
    type: 'context.append_loop_event',
    event: { toolCallId: step.id, ...event },
  });
  const usage = { inputOther: 2000, inputCacheRead: step.contextTokens - 2000, output: 320 };
  const request = [
    { type: 'llm.request', model: MODEL },
    { type: 'usage.record', usageScope: 'turn', usage },
  ];
  switch (step.kind) {
    case 'prompt':
      return [{ type: 'turn.prompt', input: step.text, origin: { kind: 'user' } }];
    case 'reply':
      return [...request, loop({ type: 'content.part', part: { text: step.text } }), { type: 'turn.ended' }];
    case 'call':
      return [...request, loop({ type: 'tool.call', ...toolOf(step.tool) })];
    case 'result':
      return [loop({ type: 'tool.result', result: { output: step.output } })];
    default:
      return [];
  }
}

function toolOf(tool: DemoTool): { name: string; args: object } {
  if (tool.type === 'read')
    return { name: 'Read', args: { path: tool.path, line_offset: tool.first, n_lines: tool.last - tool.first + 1 } };
  return { name: tool.type === 'run' ? 'Bash' : tool.type, args: tool };
}
