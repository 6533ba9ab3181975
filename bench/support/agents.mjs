// Stand-ins for live agents: real processes in real tmux panes, with the marks and records that the agents leave.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { scratch } from './stores.mjs';

const OUTPUT = 'const line = ofSourceCode(1);\n'.repeat(100);

const codex = {
  file: (id) => `.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-${id}.jsonl`,
  mark: (id) => `.codex/thread-writer-locks/${id}.lock`,
  launch: (mark) => `exec flock --no-fork "${mark}" bash -c 'exec -a codex bash 0<>orders'`,
  opening: (id, cwd) => [{ type: 'session_meta', payload: { id, cwd, originator: 'codex-tui', source: 'cli' } }],
  prompt: (message) => [
    { type: 'event_msg', payload: { type: 'task_started' } },
    { type: 'event_msg', payload: { type: 'user_message', message } },
  ],
  call: (call_id, cmd) => [
    {
      type: 'response_item',
      payload: { type: 'function_call', name: 'exec_command', call_id, arguments: JSON.stringify({ cmd }) },
    },
  ],
  result: (call_id) => [
    {
      type: 'response_item',
      payload: { type: 'function_call_output', call_id, output: `Process exited with code 0\nOutput:\n${OUTPUT}` },
    },
  ],
  finish: () => [{ type: 'event_msg', payload: { type: 'task_complete' } }],
  status: (_mark, { retitle, cwd }, status) => retitle(`${status === 'busy' ? '⠋ ' : ''}${basename(cwd)}`),
};

const claude = {
  file: (id) => `.claude/projects/-live/${id}.jsonl`,
  mark: (_id, pid) => `.claude/sessions/${pid}.json`,
  launch: () => 'exec -a claude bash 0<>orders',
  opening: () => [],
  prompt: (content, cwd) => [{ type: 'user', cwd, message: { role: 'user', content } }],
  call: (id, command) => [
    {
      type: 'assistant',
      message: { id, stop_reason: 'tool_use', content: [{ type: 'tool_use', id, name: 'Bash', input: { command } }] },
    },
  ],
  result: (tool_use_id) => [
    { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id, content: OUTPUT }] } },
  ],
  finish: () => [
    {
      type: 'assistant',
      message: { id: randomUUID(), stop_reason: 'end_turn', content: [{ type: 'text', text: 'Done.' }] },
    },
  ],
  status(mark, { id, pid, cwd }, status) {
    const procStart = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')[19];
    const now = Date.now();
    writeFileSync(
      mark,
      JSON.stringify({
        pid,
        sessionId: id,
        cwd,
        procStart,
        startedAt: now,
        kind: 'interactive',
        entrypoint: 'cli',
        status,
        waitingFor: status === 'waiting' ? 'permission prompt' : undefined,
        statusUpdatedAt: now,
      }),
    );
  },
};

/** Codex for an even `number`, and Claude Code for an odd one. */
export function startAgent(number, env) {
  const [vendor, name] = [number % 2 ? claude : codex, `live${number}`];
  const tmux = (...args) => execFileSync('tmux', args, { env, encoding: 'utf8' });
  const [id, cwd] = [randomUUID(), join(scratch(), name)];
  const file = join(env.HOME, vendor.file(id));
  for (const folder of [cwd, dirname(file)]) mkdirSync(folder, { recursive: true });
  execFileSync('mkfifo', [join(cwd, 'orders')]);
  const launch = vendor.launch(join(env.HOME, vendor.mark(id)));
  const pid = Number(tmux('new-session', '-dPF', '#{pane_pid}', '-c', cwd, 'bash', '-c', launch));
  const mark = join(env.HOME, vendor.mark(id, pid));
  const write = (records) =>
    appendFileSync(file, records.map((record) => `${JSON.stringify({ timestamp: new Date(), ...record })}\n`).join(''));
  const self = { id, pid, cwd, retitle: (title) => writeFileSync(`/proc/${pid}/fd/1`, `\x1b]2;${title}\x07`) };
  let steps = 0;
  let asked;
  // The stand-in is a shell that takes its orders from a pipe.
  const order = (line) => appendFileSync(join(cwd, 'orders'), `${line}\n`);
  write(vendor.opening(id, cwd));
  return {
    ...self,
    file,
    prompt(text) {
      write(vendor.prompt(text, cwd));
      vendor.status?.(mark, self, 'busy');
    },
    /** Starts a command that says nothing until the turn is finished. */
    run(text) {
      const call = randomUUID();
      if (steps % 2) this.step();
      write(vendor.call(call, text));
      order(`kill $! 2>&-; CODEX_THREAD_ID=${id} CODEX_TOOL_CALL_ID=${call} sleep 900 &`);
    },
    /** Asks leave to run a command, as Claude Code does: the call, then its status. */
    ask(text) {
      write(vendor.call((asked = randomUUID()), text));
      vendor.status(mark, self, 'waiting');
    },
    allow() {
      vendor.status(mark, self, 'busy');
      write(vendor.result(asked));
    },
    /** Writes one record: a call, or its result. */
    step() {
      const call = `call_${steps >> 1}`;
      write(
        steps++ % 2 ? vendor.result(call) : vendor.call(call, `sed -n '${steps},${steps + 99}p' src/${steps % 97}.ts`),
      );
    },
    finish() {
      order('kill $! 2>&-');
      write(vendor.finish());
      vendor.status?.(mark, self, 'idle');
    },
    /** Its transcript stays. */
    exit() {
      process.kill(-pid);
      rmSync(mark);
    },
  };
}

/** Runs `use` with so many agents, each in mid-turn, on a private tmux server. */
export async function withAgents(count, env, use) {
  const agents = Array.from({ length: count }, (_, at) => startAgent(at, env));
  try {
    for (const agent of agents) agent.prompt('Get to work');
    return await use(agents);
  } finally {
    for (const agent of agents) {
      agent.exit();
      rmSync(agent.file);
    }
  }
}
