import { jsonLines } from './fleet.ts';

/** A Codex transcript of one turn, whose commands are `[command, output, exitCode]`. */
export function rollout({ id, cwd = '/src/shop', at = Date.now(), commands = [], reply = 'Done.' }) {
  const record = (type, payload) => ({ timestamp: new Date(at).toISOString(), type, payload });
  const calls = commands.flatMap(([cmd, output = '', code = 0], index) => [
    record('response_item', {
      type: 'function_call',
      name: 'exec_command',
      call_id: `c${index}`,
      arguments: JSON.stringify({ cmd }),
    }),
    record('response_item', {
      type: 'function_call_output',
      call_id: `c${index}`,
      output: `Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code ${code}\nOutput:\n${output}`,
    }),
  ]);
  const text = jsonLines([
    record('session_meta', { id, cwd, cli_version: '0.120.0', source: 'cli' }),
    record('event_msg', { type: 'task_started' }),
    record('turn_context', { cwd, model: 'gpt-5-codex' }),
    record('event_msg', { type: 'user_message', message: 'Fix the cart' }),
    ...calls,
    record('event_msg', { type: 'agent_message', message: reply }),
    record('event_msg', { type: 'task_complete', last_agent_message: reply }),
  ]);
  return { path: `.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-${id}.jsonl`, text };
}

export const threadId = (digit) => `${String(digit).repeat(8)}-0000-7000-8000-000000000000`;
