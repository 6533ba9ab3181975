// Starts the real Claude Code CLI in a pane, against a mock Messages API that plays scripted replies.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';

const KEY = 'rig-dummy-key';
const USAGE = { input_tokens: 100, cache_creation_input_tokens: 200, cache_read_input_tokens: 3000, output_tokens: 1 };
const id = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;

// A reply is one block, an array of blocks, or `fail(...)`. A script that runs out hangs.
export const say = (text) => ({ type: 'text', text });
export const think = (thinking) => ({ type: 'thinking', thinking });
/** `input` may be a function of the request's text. */
export const tool = (name, input = {}) => ({ type: 'tool_use', name, input });
export const bash = (command, more) => tool('Bash', { command, timeout: 600_000, ...more });
export const read = (file_path, more) => tool('Read', { file_path, ...more });
export const edit = (file_path, old_string, new_string) => tool('Edit', { file_path, old_string, new_string });
export const task = (subject) => tool('TaskCreate', { subject, description: subject });
export const mark = (number, status) => tool('TaskUpdate', { taskId: String(number), status });
export const plan = (content) =>
  tool('Write', (request) => ({ file_path: request.match(/\/home\/[\w./-]+\/plans\/[\w-]+\.md/)[0], content }));
export function ask(question, ...labels) {
  const options = labels.map((label) => ({ label, description: label }));
  return tool('AskUserQuestion', { questions: [{ question, header: 'Choice', multiSelect: false, options }] });
}
/** Starts a subagent that plays its own `replies`; it is known by its `prompt`, which must be unique. */
export const delegate = (prompt, replies, more) => ({
  ...tool('Agent', { description: prompt, prompt, subagent_type: 'general-purpose', ...more }),
  replies,
});
/** Keeps the stream open and sends nothing more. */
export const hang = { type: 'hang' };
export const fail = (status, type, message, headers = { 'x-should-retry': 'false' }) => ({
  status,
  headers,
  error: { type, message },
});

function events(block, request) {
  if (block.type === 'text') return [say(''), { type: 'text_delta', text: block.text }];
  if (block.type === 'thinking')
    return [
      think(''),
      { type: 'thinking_delta', thinking: block.thinking },
      { type: 'signature_delta', signature: 'cmln' },
    ];
  const input = typeof block.input === 'function' ? block.input(request) : block.input;
  return [
    { ...tool(block.name), id: id('toolu') },
    { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  ];
}

function send(response, request, reply) {
  if (reply.error) {
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    return response.end(JSON.stringify({ type: 'error', error: reply.error }));
  }
  const emit = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const blocks = [reply].flat();
  const message = {
    id: id('msg'),
    type: 'message',
    role: 'assistant',
    model: request.model,
    content: [],
    stop_reason: null,
    usage: USAGE,
  };
  response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': id('req') });
  emit('message_start', { message });
  for (const [index, block] of blocks.entries()) {
    if (block === hang) return setInterval(() => emit('ping'), 5000);
    const [content_block, ...deltas] = events(block, JSON.stringify(request.messages));
    emit('content_block_start', { index, content_block });
    for (const delta of deltas) emit('content_block_delta', { index, delta });
    emit('content_block_stop', { index });
  }
  const stop_reason = blocks.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
  emit('message_delta', { delta: { stop_reason }, usage: { output_tokens: 40 } });
  emit('message_stop');
  response.end();
}

const allBlocks = (replies) => replies.flat().flatMap((block) => [block, ...allBlocks(block.replies ?? [])]);

export function api(replies, title) {
  const main = [...replies];
  const children = allBlocks(replies)
    .filter((block) => block.replies)
    .map((block) => [block.input.prompt, [...block.replies]]);
  return ({ url }, body, response) => {
    if (!/^\/v1\/messages(\?|$)/.test(url)) return response.writeHead(404).end();
    const request = JSON.parse(body);
    if (!request.tools?.length) return send(response, request, say(JSON.stringify({ title })));
    const opening = JSON.stringify(request.messages[0]);
    const script = children.find(([prompt]) => opening.includes(prompt))?.[1] ?? main;
    send(response, request, script.shift() ?? hang);
  };
}

/** Earlier agents may be running, so their entries stay and the file is swapped in whole. */
function configure(stage, path, cwd, trusted) {
  const file = join(stage.home, path);
  const old = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  const projects = { ...old.projects, [cwd]: { ...old.projects?.[cwd], hasTrustDialogAccepted: trusted } };
  const customApiKeyResponses = { approved: [KEY], rejected: [] };
  stage.write(`${path}.new`, JSON.stringify({ ...old, hasCompletedOnboarding: true, customApiKeyResponses, projects }));
  renameSync(`${file}.new`, file);
}

/** The CLI logs its system prompt and tool schemas, 130 KB a session; these flags keep recordings small. */
function lean(replies) {
  const tools = new Set(['Read', ...allBlocks(replies).flatMap((block) => block.name ?? [])]);
  return ['--system-prompt=Scripted.', '--system-prompt-snapshot=off', `--tools=${[...tools].join(',')}`];
}

/** Gives `argv` a terminal of its own and no ancestor in the pane, which still shows it and types into it. */
function outsideTmux(argv) {
  const command = `exec env -u TMUX -u TMUX_PANE ${argv.map((word) => `'${word}'`).join(' ')}`;
  return ['sh', '-c', 'setsid -f script -qefc "$0" /dev/null; exec sleep infinity', command];
}

/**
 * Returns the pane, with the agent's `pid` and a few verbs, once the screen shows `ready`. `stock` keeps the CLI's own
 * prompt and tools; `older` runs a version whose status file holds no status; `configDir` is a home below the user's.
 */
export async function claude(stage, options) {
  const { cwd, args = [], replies = [], mode = 'manual', stock = false, env = {}, title = 'Scripted work' } = options;
  const { trusted = true, tmux = true, older = false, configDir } = options;
  const { ready = older ? /for shortcuts/ : / on \(shift\+tab|mode on/ } = options;
  configure(stage, join(configDir ?? '', '.claude.json'), cwd, trusted);
  stage.keep(...['sessions', 'projects', 'tasks'].map((folder) => join(configDir ?? '.claude', folder)));
  await stage.prepare();
  const url = await stage.serve(api(replies, title));
  const argv = older
    ? [join(stage.agents, 'older/node_modules/.bin/claude'), ...args, '--system-prompt=Scripted.']
    : ['claude', ...args, `--permission-mode=${mode}`, ...(stock ? [] : lean(replies))];
  const pane = stage.open(tmux ? argv : outsideTmux(argv), {
    cwd,
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      ...(configDir && { CLAUDE_CONFIG_DIR: join(stage.home, configDir) }),
      ...env,
    },
  });
  const parent = tmux ? `tmux display -pt ${pane.id} '#{pane_pid}'` : 'pgrep -nx script || echo 999999';
  const pid = Number((await stage.shell(`until pgrep -P "$(${parent})"; do sleep 0.05; done`)).stdout);
  if (!args.includes('-p')) await pane.sees(ready);
  return {
    ...pane,
    pid,
    /** Waits until the screen shows `text` and, below it, the line that closes a turn. */
    finishes: (text) => pane.sees(new RegExp(`${text.replace(/[^\w\s]/g, '\\$&')}[^]*· done \\d`)),
    /** Presses keys in a dialog, once it has had time to accept them. */
    async choose(...keys) {
      await stage.sleep(600);
      pane.press(...keys);
    },
    async quit() {
      await pane.say('/exit');
      await pane.sees(/\[exited 0\]/);
    },
    async kill(signal = 'SIGKILL') {
      await stage.sleep(500); // The transcript trails the screen a little.
      process.kill(pid, signal);
      await pane.sees(/\[exited \d+\]/);
    },
  };
}
