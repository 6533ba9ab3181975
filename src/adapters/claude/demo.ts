import { isoTime, jsonLines, type Beat, type Demo, type Take, type Tool } from '../demo.ts';
import { projectFolder } from './store.ts';

const MODEL = 'claude-sonnet-4-5';
const VERSION = '2.1.358';
const HOUR = 60 * 60_000;

export const demo: Demo = {
  roles: ['release', 'coupons', 'refunds', 'mobile', 'e2e', 'auth'],
  render(take) {
    const { id, home, cwd, parent, title } = take;
    const folder = `${home}/projects/${projectFolder(cwd)}`;
    const records = take.beats.flatMap((beat) =>
      recordsOf(beat, cwd).map((record) => ({ ...envelope(take, beat), ...record })),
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
        [`${home}/sessions/${take.process.pid}.json`]: JSON.stringify(status(take)),
      },
    };
  },
};

function envelope({ id, parent, cwd, branch }: Take, { at }: Beat): object {
  const identity = parent ? { isSidechain: true, agentId: id, sessionId: parent.id } : { sessionId: id };
  return { ...identity, timestamp: isoTime(at), cwd, gitBranch: branch, version: VERSION, entrypoint: 'cli' };
}

function status({ id, cwd, process, activity, open, at }: Take): object {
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

function recordsOf(beat: Beat, cwd: string): object[] {
  switch (beat.kind) {
    case 'prompt':
      return [{ type: 'user', message: { content: beat.text }, origin: { kind: 'human' } }];
    case 'remark':
    case 'reply':
      return [assistant(beat, { type: 'text', text: beat.text })];
    case 'plan': {
      const todos = beat.todos.map(({ text, status }) => ({ content: text, status }));
      return [toolUse(beat, { name: 'TodoWrite', input: { todos } }), toolResult(beat, '', false)];
    }
    case 'call':
      return [toolUse(beat, toolOf(beat.tool, cwd))];
    case 'approval':
      return [{ type: 'call-started', toolUseId: beat.id }];
    case 'result':
      return [
        toolResult(
          beat,
          beat.exitCode ? `Exit code ${beat.exitCode}\n${beat.output}` : beat.output,
          beat.exitCode !== 0,
        ),
      ];
    case 'compaction':
      return [{ type: 'system', subtype: 'compact_boundary' }];
    case 'limit': {
      const resetsAt = (Math.ceil(beat.at / HOUR + 1) * HOUR) / 1000;
      const message = { model: '<synthetic>', content: [{ type: 'text', text: 'Usage limit reached' }] };
      const quotaLimits = { status: 'rejected', rateLimitType: 'five_hour', resetsAt };
      return [{ type: 'assistant', isApiErrorMessage: true, error: 'rate_limit', message, quotaLimits }];
    }
  }
}

function assistant({ id, kind, contextTokens }: Beat, block: object): object {
  const usage = {
    input_tokens: 8,
    cache_creation_input_tokens: 1500,
    cache_read_input_tokens: contextTokens,
    output_tokens: 320,
  };
  const stop_reason = kind === 'reply' ? 'end_turn' : 'tool_use';
  return { type: 'assistant', message: { id: `msg_${id}`, model: MODEL, content: [block], stop_reason, usage } };
}

function toolUse(beat: Beat, tool: object): object {
  return assistant(beat, { type: 'tool_use', id: beat.id, ...tool });
}

function toolResult({ id }: Beat, content: string, is_error: boolean): object {
  return { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content, is_error }] } };
}

function toolOf(tool: Tool, cwd: string): { name: string; input: object } {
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
