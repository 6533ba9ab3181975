import { isoTime, jsonLines, type PlayedStep, type Demo, type DemoSession, type DemoTool } from '../demo.ts';
import { projectFolder } from './store.ts';

const MODEL = 'claude-sonnet-4-5';
const VERSION = '2.1.358';
const HOUR = 60 * 60_000;

export const demo: Demo = {
  stories: ['release', 'coupons', 'refunds', 'mobile', 'e2e', 'auth'],
  render(session) {
    const { id, home, cwd, parent, title } = session;
    const folder = `${home}/projects/${projectFolder(cwd)}`;
    const records = session.steps.flatMap((step) =>
      recordsOf(step, cwd).map((record) => ({ ...envelope(session, step), ...record })),
    );
    if (parent) {
      const path = `${folder}/${parent.id}/subagents/agent-${id}`;
      const meta = { agentType: 'general-purpose', description: title, toolUseId: parent.callId };
      return { files: { [`${path}.jsonl`]: jsonLines(records), [`${path}.meta.json`]: JSON.stringify(meta) } };
    }
    const titles = title ? [{ type: 'custom-title', customTitle: title, sessionId: id }] : [];
    return {
      files: {
        [`${folder}/${id}.jsonl`]: jsonLines([...titles, ...records]),
        [`${home}/sessions/${session.process.pid}.json`]: JSON.stringify(status(session)),
      },
    };
  },
};

function envelope({ id, parent, cwd, branch }: DemoSession, { at }: PlayedStep): object {
  const identity = parent ? { isSidechain: true, agentId: id, sessionId: parent.id } : { sessionId: id };
  return { ...identity, timestamp: isoTime(at), cwd, gitBranch: branch, version: VERSION, entrypoint: 'cli' };
}

function status({ id, cwd, process, activity, open, at }: DemoSession): object {
  const waiting = { status: 'waiting', waitingFor: open?.type === 'question' ? 'input needed' : 'permission prompt' };
  return {
    pid: process.pid,
    sessionId: id,
    cwd,
    startedAt: process.startedAt,
    procStart: process.startTicks,
    ...(activity === 'blocked' ? waiting : { status: activity === 'working' ? 'busy' : 'idle' }),
    statusUpdatedAt: at,
  };
}

function recordsOf(step: PlayedStep, cwd: string): object[] {
  switch (step.kind) {
    case 'prompt':
      return [{ type: 'user', message: { content: step.text }, origin: { kind: 'human' } }];
    case 'remark':
    case 'reply':
      return [assistant(step, { type: 'text', text: step.text })];
    case 'plan': {
      const todos = step.todos.map(({ text, status }) => ({ content: text, status }));
      return [toolUse(step, { name: 'TodoWrite', input: { todos } }), toolResult(step, '', false)];
    }
    case 'call':
      return [toolUse(step, toolOf(step.tool, cwd))];
    case 'approval':
      return [{ type: 'call-started', toolUseId: step.id }];
    case 'result':
      return [
        toolResult(
          step,
          step.exitCode ? `Exit code ${step.exitCode}\n${step.output}` : step.output,
          step.exitCode !== 0,
        ),
      ];
    case 'compaction':
      return [{ type: 'system', subtype: 'compact_boundary' }];
    case 'limit': {
      const resetsAt = (Math.ceil(step.at / HOUR + 1) * HOUR) / 1000;
      const message = { model: '<synthetic>', content: [{ type: 'text', text: 'Usage limit reached' }] };
      const quotaLimits = { status: 'rejected', rateLimitType: 'five_hour', resetsAt };
      return [{ type: 'assistant', isApiErrorMessage: true, error: 'rate_limit', message, quotaLimits }];
    }
  }
}

function assistant({ id, kind, contextTokens }: PlayedStep, block: object): object {
  const usage = {
    input_tokens: 8,
    cache_creation_input_tokens: 1500,
    cache_read_input_tokens: contextTokens,
    output_tokens: 320,
  };
  const stop_reason = kind === 'reply' ? 'end_turn' : 'tool_use';
  return { type: 'assistant', message: { id: `msg_${id}`, model: MODEL, content: [block], stop_reason, usage } };
}

function toolUse(step: PlayedStep, tool: object): object {
  return assistant(step, { type: 'tool_use', id: step.id, ...tool });
}

function toolResult({ id }: PlayedStep, content: string, is_error: boolean): object {
  return { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content, is_error }] } };
}

function toolOf(tool: DemoTool, cwd: string): { name: string; input: object } {
  switch (tool.type) {
    case 'run':
      return { name: 'Bash', input: { command: tool.command, description: tool.reason } };
    case 'read':
      return {
        name: 'Read',
        input: { file_path: `${cwd}/${tool.path}`, offset: tool.first, limit: tool.last - tool.first + 1 },
      };
    case 'edit':
      return {
        name: 'Edit',
        input: { file_path: `${cwd}/${tool.path}`, old_string: tool.before, new_string: tool.after },
      };
    case 'question': {
      const options = tool.options.map((label) => ({ label }));
      return { name: 'AskUserQuestion', input: { questions: [{ question: tool.question, options }] } };
    }
    case 'proposal':
      return { name: 'ExitPlanMode', input: { plan: tool.plan } };
    case 'delegate':
      return { name: 'Agent', input: { description: tool.task, prompt: tool.task } };
  }
}
