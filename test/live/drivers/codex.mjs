// Drives the real Codex CLI, against a mock of the Responses API.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { agentIn, defineDriver, literal } from '../driver.mjs';
import { findScript, hang } from '../models/script.mjs';

const USAGE = {
  input_tokens: 12_000,
  input_tokens_details: { cached_tokens: 8000 },
  output_tokens: 300,
  output_tokens_details: { reasoning_tokens: 100 },
  total_tokens: 12_300,
};
const id = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;
const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;
const source = (value) => JSON.stringify(value).replace(/"(\w+)":/g, '$1: ');

export { hang };
export const say = (text, phase = 'final_answer') => ({
  type: 'message',
  role: 'assistant',
  phase,
  content: [{ type: 'output_text', text }],
});
export const remark = (text) => say(text, 'commentary');
const think = (text) => ({
  type: 'reasoning',
  summary: [{ type: 'summary_text', text }],
  encrypted_content: 'cmln',
});
/** A direct tool call. `input` may be a function of the request's text; a string goes to a free-form tool. */
export const tool = (name, input = {}, namespace) => ({ type: 'call', name, input, namespace });
/** The default models reach commands, patches and plans only through JavaScript cells. */
export const cell = (...lines) => tool('exec', lines.join('\n'));
export const js = (name, input) => `text(await tools.${name}(${source(input)}));`;
/** A command that keeps its cell open until it ends. */
export const run = (cmd, more) =>
  cell(
    '// @exec: {"yield_time_ms": 600000}',
    `let result = await tools.exec_command(${source({ cmd, ...more })});`,
    'while (result.session_id) result = await tools.write_stdin({ session_id: result.session_id, yield_time_ms: 300000 });',
    'text(result.output);',
  );
export const shell = (cmd, more) => js('exec_command', { cmd, ...more });
/** Arguments that make a command need approval. */
export const ESCALATED = {
  sandbox_permissions: 'require_escalated',
  justification: 'May I leave the sandbox for this?',
};
export const diff = (path, before, after) =>
  `*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch`;
export const steps = (todos) => ({ plan: todos.map(({ text, status }) => ({ step: text, status })) });
/** Polls the command that the latest direct `exec_command` left running. */
export const poll = (yield_time_ms) =>
  tool('write_stdin', (request) => ({
    session_id: Number(request.match(/.*session ID (\d+)/)[1]),
    chars: '',
    yield_time_ms,
  }));
function ask(question, ...labels) {
  const options = labels.map((label) => ({ label, description: label }));
  return tool('request_user_input', { questions: [{ id: 'choice', header: 'Choice', question, options }] });
}
/** Starts a subagent that plays its own `replies`; it is known by its `message`, which must be unique. */
export const delegate = (task_name, message, replies, more) => ({
  ...tool('spawn_agent', { task_name, message, ...more }, 'collaboration'),
  subagent: { prompt: message, replies },
});
export const awaitAgents = tool('wait_agent', { timeout_ms: 600_000 }, 'collaboration');
const fail = (status, error) => ({ status, error });
export const usageLimit = fail(429, { type: 'usage_limit_reached', plan_type: 'plus', resets_at: inSeconds(3600) });

function output(item, request) {
  if (item.type !== 'call') return { ...item, id: id(item.type === 'message' ? 'msg' : 'rs') };
  const input = typeof item.input === 'function' ? item.input(request) : item.input;
  const call = { name: item.name, namespace: item.namespace, call_id: id('call') };
  return typeof input === 'string'
    ? { type: 'custom_tool_call', ...call, input }
    : { type: 'function_call', ...call, arguments: JSON.stringify(input) };
}

const limit = (name, used, minutes) => ({
  [`x-codex-${name}-used-percent`]: used,
  [`x-codex-${name}-window-minutes`]: minutes,
  [`x-codex-${name}-reset-at`]: inSeconds(minutes * 12),
});

function send(response, request, reply) {
  const limits = { ...limit('primary', reply === usageLimit ? 100 : 42, 300), ...limit('secondary', 7, 10_080) };
  if (reply.error) {
    response.writeHead(reply.status, { 'content-type': 'application/json', ...limits });
    return response.end(JSON.stringify({ error: reply.error }));
  }
  const emit = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const started = { id: id('resp') };
  response.writeHead(200, { 'content-type': 'text/event-stream', ...limits });
  emit('response.created', { response: started });
  for (const item of [reply].flat()) {
    if (item === hang) return;
    emit('response.output_item.done', { item: output(item, request) });
  }
  emit('response.completed', { response: { ...started, usage: USAGE } });
  response.end();
}

function api({ url }, body, response) {
  if (!url.endsWith('/responses')) return response.writeHead(404).end();
  const request = JSON.parse(body);
  const prompts = request.input.filter(({ role, type }) => role === 'user' || type === 'agent_message');
  const { script } = findScript(prompts, { inherit: true });
  // The automatic reviewer takes for ever.
  if (request.text?.format?.schema?.properties?.outcome) return send(response, '', hang);
  // A side request names the thread; each gets a name of its own, as from a real model.
  if (request.text?.format)
    return send(response, '', say(JSON.stringify({ title: `Scripted work ${script?.number}` })));
  send(response, JSON.stringify(request.input), script?.replies.shift() ?? hang);
}

/** The CLI logs its instructions twice, 40 KB a session; these settings keep recordings small. */
const LEAN = `model_instructions_file = "instructions.md"
include_permissions_instructions = false
skills.include_instructions = false
skills.bundled.enabled = false`;

const settings = (url, config) => `${config}
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.daemon_updates = false
tools.update_plan.enabled = true
notice.model_migrations."gpt-5.5" = "gpt-6-sol"

[model_providers.mock]
name = "Mock"
base_url = "${url}/v1"
experimental_bearer_token = "rig-dummy-key"
request_max_retries = 0
stream_max_retries = 0
`;

const trustedFolders = new Set();

async function writeHome(stage, config) {
  // The daemon's socket lies under /tmp, which boxes share, and is named after the home, which is the same in all.
  await stage.shell('dir=/tmp/codex-daemon-$UID; mkdir -p -m 700 $dir && mount -t tmpfs -o mode=700 sockets $dir');
  stage.write('.codex/instructions.md', 'Scripted.\n');
  stage.write('.codex/config.toml', settings(await stage.serve(api), config));
  stage.keep(
    '.codex/sessions',
    '.codex/history.jsonl',
    '.codex/rules',
    '.codex/session_index.jsonl',
    '.codex/thread-writer-locks',
    '.codex/app-server-daemon/daemon.pid',
  );
}

/** Waits for `ready`, trusting on the way any hooks that `--before` installed. */
async function getReady(stage, pane, ready) {
  const review = /Hooks need review/;
  await pane.sees(new RegExp(`${ready.source}|${review.source}`));
  await stage.sleep(600);
  if (review.test(pane.screen())) pane.press('Down', 'Enter');
  await pane.sees(ready);
}

/** Launch options for a model that calls its tools directly, without cells. */
export const DIRECT = { args: ['--model=gpt-5.5'] };
/** Launch options for a terminal that runs its own turns. */
export const ALONE = { args: ['--no-daemon'] };

export const INTERRUPTED = /Conversation interrupted/;
const screen = {
  ready: /GPT-\S+ \w+ · /,
  thinking: /• esc to interrupt/,
  finished: (text) => new RegExp(`^(?![^]*esc to interrupt)(?=[^]*Worked for)[^]*${text}`),
  asksToRun: (command) => new RegExp(`Would you like to run[^]*\\$ ${command}[^]*Press enter to confirm`),
  runs: (command) => new RegExp(`Running ${command}[^]*• esc to interrupt`),
  refused: () => INTERRUPTED,
  // Esc ends the turn and leaves the command running.
  interrupted: (command) => (command ? /Conversation interrupted[^]*1 background terminal running/ : INTERRUPTED),
  cutShort: INTERRUPTED,
  asks: (question) => new RegExp(`${question}[^]*enter to submit`),
  answered: (option) => new RegExp(`answer: ${option}[^]*• esc to interrupt`),
  failed: /■ We’re currently experiencing high demand/,
  todos: (todos) =>
    new RegExp(todos.map(({ text, status }) => `${status === 'completed' ? '✔' : '□'} ${text}`).join('[^]*')),
};

/**
 * The first launch of a scenario writes the settings: `config` is dotted TOML, and `stock` keeps the CLI's own
 * instructions. `trust` is the folder's trust level, or false for none. `ready` is what the screen shows once it has started.
 */
async function launch(stage, options) {
  const { cwd, args, print, resume, outside, config = '', stock, trust = 'trusted', ready = screen.ready } = options;
  if (trustedFolders.size === 0) await writeHome(stage, stock ? config : `${LEAN}\n${config}`);
  if (trust && !trustedFolders.has(cwd))
    appendFileSync(join(stage.home, '.codex/config.toml'), `\n[projects."${cwd}"]\ntrust_level = "${trust}"\n`);
  trustedFolders.add(cwd);
  await stage.prepare();
  const command = [...(print ? ['exec', '--skip-git-repo-check', print] : []), ...(resume ? ['resume', '--last'] : [])];
  const pane = stage.open(['codex', ...command, ...args], { cwd, outside });
  if (!print) await getReady(stage, pane, ready);
  const agent = agentIn(pane, screen, { quit: '/quit', clear: '/new' });
  return {
    ...agent,
    async prompt(text, replies) {
      await agent.prompt(text, replies);
      // A busy terminal reads the text and the key together, and takes them for a paste.
      await stage.sleep(1000);
      if (new RegExp(`─\\n› ${literal(text)}\\s*─`).test(pane.screen())) pane.press('Enter');
    },
    /** Plans and commands are folded by default. */
    async seesUnfolded(pattern) {
      pane.press('C-t');
      await pane.sees(pattern);
      pane.press('C-t');
      await stage.sleep(300);
    },
    /** The blocking question exists only in plan mode. */
    async allowQuestions() {
      await pane.say('/plan');
      await pane.sees(/for Plan mode/);
    },
    async clear(lastReply) {
      await agent.clear(lastReply);
      await pane.sees(/^(?![^]*Scripted work)/);
    },
    /** The terminal's own process, below npm's loader; a daemon lives on. */
    killTarget: async () => Number((await stage.shell(`pgrep -x codex -P ${pane.pid()}`)).stdout),
  };
}

export const driver = defineDriver({
  vendor: 'codex',
  launch,
  screen,
  replies: {
    say,
    remark,
    think,
    command: (command) => run(command, ESCALATED),
    allowedCommand: run,
    ask,
    // Inside a cell, the plan is on disk only as JavaScript source.
    plan: (todos) => cell(js('update_plan', steps(todos))),
    failure: fail(500, { type: 'server_error', message: 'Internal server error' }),
  },
});
