// Starts xAI's real Grok CLI (Grok Build) in a pane, against a mock chat-completions API that plays scripted replies.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const config = (url, stock) => `[cli]
auto_update = false

[features]
telemetry = false
remote_fetch = false

[folder_trust]
enabled = false

[ui]
prompt_suggestions = false

[toolset.bash]
auto_background_on_timeout = ${stock}

[models]
default = "scripted"

[model.scripted]
model = "scripted"
base_url = "${url}/v1"
env_key = "XAI_API_KEY"
context_window = 256000
`;
const USAGE = {
  prompt_tokens: 1200,
  completion_tokens: 40,
  total_tokens: 1240,
  prompt_tokens_details: { cached_tokens: 800 },
  completion_tokens_details: { reasoning_tokens: 10 },
};

// A reply is one part, an array of parts, or `fail(...)`. A script that runs out hangs.
export const say = (text) => ({ text });
export const tool = (name, input = {}) => ({ name, input });
export const bash = (command, more) =>
  tool('run_terminal_command', { command, description: 'Run a command', timeout: 600_000, ...more });
export const read = (target_file, more) => tool('read_file', { target_file, ...more });
export const edit = (file_path, old_string, new_string) =>
  tool('search_replace', { file_path, old_string, new_string });
/** Replaces the todo list; the items get the ids 1, 2, 3… */
export const plan = (...texts) =>
  tool('todo_write', {
    merge: false,
    todos: texts.map((content, at) => ({ id: `${at + 1}`, content, status: 'pending' })),
  });
export const mark = (number, status) => tool('todo_write', { todos: [{ id: `${number}`, status }] });
export function ask(question, ...labels) {
  const options = labels.map((label) => ({ label, description: label }));
  return tool('ask_user_question', { questions: [{ question, options }] });
}
/** Starts a subagent that plays its own `replies`; it is known by its `prompt`, which must be unique. */
export const delegate = (prompt, replies, more) => ({
  ...tool('spawn_subagent', { prompt, description: prompt, ...more }),
  replies,
});
/** Keeps the stream open and sends nothing more. */
export const hang = { hang: true };
export const fail = (code, message, headers) => ({ error: { code, message }, headers });

/** A command on which the reviewer of `--permission-mode auto` never decides. */
export const HARD_TO_JUDGE = 'sh puzzle.sh';

// All agents share config.toml and so one server; each one's dummy key ends in its index here.
const scripts = [];
const children = new Map();
let calls = 0;

function send(response, reply) {
  if (reply.error) {
    response.writeHead(reply.error.code, { 'content-type': 'application/json', ...reply.headers });
    return response.end(JSON.stringify({ error: reply.error }));
  }
  const chunk = { id: 'reply', object: 'chat.completion.chunk', created: 1, model: 'scripted' };
  const emit = (choice, usage) =>
    response.write(`data: ${JSON.stringify({ ...chunk, choices: [{ index: 0, ...choice }], usage })}\n\n`);
  let index = 0;
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const part of [reply].flat()) {
    if (part === hang) return;
    if (part.replies) children.set(part.input.prompt, [...part.replies]);
    const call = part.name && {
      index: index++,
      id: `call_${++calls}`,
      type: 'function',
      function: { name: part.name, arguments: JSON.stringify(part.input) },
    };
    emit({ delta: { role: 'assistant', ...(call ? { tool_calls: [call] } : { content: part.text }) } });
  }
  emit({ delta: {}, finish_reason: index > 0 ? 'tool_calls' : 'stop' }, USAGE);
  response.end('data: [DONE]\n\n');
}

function api({ url, headers }, body, response) {
  if (!url.endsWith('/chat/completions')) return response.writeHead(404).end();
  // Side requests (titles, summaries) have no request id or one that starts with "xai-".
  const isAside = /^(xai-|$)/.test(headers['x-grok-req-id'] ?? '');
  if (isAside && body.includes(HARD_TO_JUDGE)) return send(response, hang);
  if (isAside) return send(response, say('Scripted work'));
  const { messages } = JSON.parse(body);
  const answered = messages.findIndex(({ role }) => role === 'assistant');
  const opening = JSON.stringify(answered < 0 ? messages : messages.slice(0, answered));
  const script =
    [...children].find(([prompt]) => opening.includes(prompt))?.[1] ?? scripts[headers.authorization.split('-').at(-1)];
  send(response, script.shift() ?? hang);
}

/** Names session files singly as they appear, to leave out 100 KB a moment of prompt, tool schemas and search index. */
function keepSessions(stage) {
  const root = join(stage.home, '.grok/sessions');
  const wanted = (path) => /\.(jsonl?|log|md)$/.test(path) && !path.endsWith('tool_definitions.json');
  stage.keep('.grok/active_sessions.json', '.grok/config.toml');
  setInterval(() => {
    if (existsSync(root))
      stage.keep(
        ...readdirSync(root, { recursive: true })
          .filter(wanted)
          .map((path) => join('.grok/sessions', path)),
      );
  }, 250);
}

/**
 * Returns the pane, with the agent's `pid` and a few verbs. Grok moves a command to the background after 15 seconds,
 * which would end a moment in mid-measure; that is off unless the scenario's first agent is `stock`.
 */
export async function grok(stage, { cwd, args = [], replies = [], stock = false }) {
  const index = scripts.push([...replies]) - 1;
  if (index === 0) {
    stage.write('.grok/config.toml', config(await stage.serve(api), stock));
    keepSessions(stage);
  }
  await stage.prepare();
  const pane = stage.open(['grok', ...args], { cwd, env: { XAI_API_KEY: `rig-dummy-${index}` } });
  const child = `until pgrep -P "$(tmux display -pt ${pane.id} '#{pane_pid}')"; do sleep 0.05; done`;
  const pid = Number((await stage.shell(child)).stdout);
  if (!args.includes('-p')) await pane.sees(/│ ❯/);
  /** Presses keys in a dialog, once it has had time to accept them. */
  async function choose(...keys) {
    await stage.sleep(600);
    pane.press(...keys);
  }
  /** Picks the dialog option with this label by its number. Enter alone would turn on always-approve. */
  const pick = (label) => choose(pane.screen().match(new RegExp(`(\\d) \\(.\\) ${label}`))[1]);
  return {
    ...pane,
    pid,
    choose,
    approve: () => pick("Yes(?!, and don't|, allow all)"),
    reject: () => pick('No, reject'),
    /** Waits until the screen shows `text` and, below it, the line that closes a turn. */
    finishes: (text) => pane.sees(new RegExp(`${text.replace(/[^\w\s]/g, '\\$&')}[^]*Worked for \\d`)),
    async quit() {
      await pane.say('/exit');
      await pane.sees(/\[exited 0\]/);
    },
    async kill(signal = 'SIGKILL') {
      await stage.sleep(500); // The files trail the screen a little.
      process.kill(pid, signal);
      await pane.sees(/\[exited \d+\]/);
    },
  };
}
