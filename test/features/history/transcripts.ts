// Small Claude Code and Codex transcripts, made from the same steps.
import { jsonLines } from '../../support/fleet.ts';

export const uuidOf = (digit) => `${String(digit).repeat(8)}-0000-4000-8000-000000000000`;
const iso = (at) => new Date(at).toISOString();

/** A step is `{at, …}` with one of `prompt`, `reply`, `run` (and `output`), or `ask` (and `answeredAt`). */
export function claudeFile(id, steps, { cwd = '/src/shop', model = 'claude-sonnet-4-5', agent, origin = id } = {}) {
  const records = steps.flatMap((step, index) => {
    const { at, prompt, reply, run, ask, output = '', answeredAt = at, tokens = 100 } = step;
    const name = `${agent ?? origin}-${index}`;
    const record = (type, message, time = at) => ({
      parentUuid: null,
      isSidechain: agent !== undefined,
      type,
      message: { role: type, ...message },
      uuid: `${name}-${type}`,
      timestamp: iso(time),
      cwd,
      sessionId: id,
      version: '2.1.0',
      gitBranch: 'main',
      ...(type === 'assistant' && { requestId: `req-${name}` }),
    });
    const assistant = (block, stop_reason) =>
      record('assistant', {
        id: `msg-${name}`,
        model,
        content: [block],
        stop_reason,
        usage: { input_tokens: tokens, output_tokens: 10 },
      });
    if (prompt !== undefined) return [record('user', { content: prompt })];
    if (reply !== undefined) return [assistant({ type: 'text', text: reply }, 'end_turn')];
    const call =
      ask === undefined
        ? { name: 'Bash', input: { command: run } }
        : { name: 'AskUserQuestion', input: { questions: [{ question: ask }] } };
    return [
      assistant({ type: 'tool_use', id: name, ...call }, 'tool_use'),
      record('user', { content: [{ tool_use_id: name, type: 'tool_result', content: output }] }, answeredAt),
    ];
  });
  const path = `.claude/projects/${cwd.replaceAll('/', '-')}/${id}${agent ? `/subagents/agent-${agent}` : ''}.jsonl`;
  return { [path]: jsonLines(records) };
}

export function codexFile(id, steps, { cwd = '/src/shop', model = 'gpt-5-codex' } = {}) {
  const total = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };
  const record = (at, type, payload) => ({ timestamp: iso(at), type, payload });
  const records = steps.flatMap((step, index) => {
    const { at, prompt, reply, run, ask, output = '', answeredAt = at, tokens = 100, limits = null } = step;
    const event = (payload) => record(at, 'event_msg', payload);
    if (prompt !== undefined)
      return [
        event({ type: 'task_started' }),
        record(at, 'turn_context', { cwd, model }),
        event({ type: 'user_message', message: prompt }),
      ];
    total.input_tokens += tokens;
    total.output_tokens += 10;
    const last_token_usage = { input_tokens: tokens, cached_input_tokens: 0, output_tokens: 10 };
    const count = event({
      type: 'token_count',
      info: {
        total_token_usage: { ...total, total_tokens: total.input_tokens + total.output_tokens },
        last_token_usage,
      },
      rate_limits: limits,
    });
    if (reply !== undefined)
      return [event({ type: 'agent_message', message: reply }), count, event({ type: 'task_complete' })];
    const [name, input] =
      ask === undefined ? ['exec_command', { cmd: run }] : ['request_user_input', { questions: [{ question: ask }] }];
    return [
      record(at, 'response_item', {
        type: 'function_call',
        name,
        arguments: JSON.stringify(input),
        call_id: `c${index}`,
      }),
      record(answeredAt, 'response_item', {
        type: 'function_call_output',
        call_id: `c${index}`,
        output: `Process exited with code 0\nOutput:\n${output}`,
      }),
      count,
    ];
  });
  const meta = record(steps[0].at, 'session_meta', { id, cwd, cli_version: '0.120.0', source: 'cli' });
  return { [`.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-${id}.jsonl`]: jsonLines([meta, ...records]) };
}

/** As Python's `json.dumps` writes by default. */
export const withEscapes = (text, which = /[^\0-~]/g) =>
  text.replace(which, (unit) => `\\u${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`);
