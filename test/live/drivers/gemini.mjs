// Starts the real Gemini CLI in a pane, against a mock generateContent API that plays scripted replies.
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
};
const USAGE = {
  promptTokenCount: 1200,
  cachedContentTokenCount: 800,
  candidatesTokenCount: 30,
  thoughtsTokenCount: 10,
  totalTokenCount: 1240,
};

// A reply is one part, an array of parts, or `fail(...)`. A script that runs out hangs.
export const say = (text) => ({ text });
export const think = (subject, detail) => ({ text: `**${subject}** ${detail}`, thought: true });
const tool = (name, args = {}) => ({ functionCall: { name, args } });
export const bash = (command, more) => tool('run_shell_command', { command, description: 'Run a command', ...more });
export const read = (file_path, more) => tool('read_file', { file_path, ...more });
export const edit = (file_path, old_string, new_string) =>
  tool('replace', { file_path, old_string, new_string, instruction: 'Change it' });
/** Only Gemini 2 models are given this tool. */
export const plan = (todos) =>
  tool('write_todos', { todos: todos.map(({ text, status }) => ({ description: text, status })) });
export function ask(question, ...labels) {
  const options = labels.map((label) => ({ label, description: label }));
  return tool('ask_user', { questions: [{ question, header: 'Choice', type: 'choice', options }] });
}
/** Starts a subagent. Its parent waits, so it takes the script's next replies, up to a `report`. */
export const delegate = (prompt) => tool('invoke_agent', { agent_name: 'generalist', prompt });
export const report = (response) => tool('complete_task', { result: { response } });
/** Keeps the stream open and sends nothing more. */
export const hang = { hang: true };
export const fail = (code, status, message, details) => ({ error: { code, message, status, details } });

const literal = (text) => text.replace(/[^\w\s]/g, '\\$&');
const candidate = (parts, last) =>
  JSON.stringify({
    candidates: [{ content: { role: 'model', parts }, ...(last && { finishReason: 'STOP' }) }],
    ...(last && { usageMetadata: USAGE }),
  });

const aside = (body) =>
  say(body.includes('state_snapshot') ? '<state_snapshot>Scripted work</state_snapshot>' : 'Scripted work');

/** Streamed requests take the next reply; side requests (summaries, token counts) get a stock answer. */
function api(replies) {
  const script = [...replies];
  return ({ url }, body, response) => {
    const json = (code, body) => response.writeHead(code, { 'content-type': 'application/json' }).end(body);
    if (url.includes(':countTokens')) return json(200, '{"totalTokens":1200}');
    if (!url.includes(':streamGenerateContent')) return json(200, candidate([aside(body)], true));
    const reply = script.shift() ?? hang;
    if (reply.error) return json(reply.error.code, JSON.stringify(reply));
    const parts = [reply].flat();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const [at, part] of parts.entries()) {
      if (part === hang) return;
      response.write(`data: ${candidate([part], at === parts.length - 1)}\n\n`);
    }
    response.end();
  };
}

/** Returns the pane, with the agent's `pid` and a few verbs. `settings` count only for a scenario's first agent. */
export async function gemini(stage, { cwd, args = [], replies = [], model = 'gemini-3.5-flash', settings }) {
  // Written once: `--before` may have added hooks to it for an earlier agent.
  if (!existsSync(join(stage.home, '.gemini/settings.json')))
    stage.write('.gemini/settings.json', JSON.stringify({ ...SETTINGS, ...settings }, null, 2));
  stage.keep('.gemini/tmp', '.gemini/settings.json');
  await stage.prepare();
  const env = {
    GEMINI_API_KEY: 'rig-dummy-key',
    GEMINI_MODEL: model,
    GOOGLE_GEMINI_BASE_URL: await stage.serve(api(replies)),
  };
  const pane = stage.open(['gemini', ...args], { cwd, env });
  const child = `until pgrep -P "$(tmux display -pt ${pane.id} '#{pane_pid}')"; do sleep 0.05; done`;
  const pid = Number((await stage.shell(child)).stdout);
  if (!args.includes('-p')) await pane.sees(/Type your message/, 120);
  return {
    ...pane,
    pid,
    /** Waits until the screen shows `text` and, below it, an input box with no spinner. */
    finishes: (text) => pane.sees(new RegExp(`${literal(text)}(?![^]*esc to cancel)[^]*Type your message`)),
    /** Waits for each echo: a `?` opens help while the box looks empty, and a hasty Enter is taken for part of a paste. */
    async say(text) {
      pane.press('-l', '--', text[0]);
      await pane.sees(/^(?![^]*Type your message)/);
      pane.press('-l', '--', text.slice(1));
      await pane.sees(new RegExp(`[>*] ${literal(text)}`));
      // Enter takes a slash command from the list of suggestions, which lags behind the typing.
      await stage.sleep(text.startsWith('/') ? 2000 : 400);
      pane.press('Enter');
    },
    /** Presses keys in a dialog, once it has had time to accept them. */
    async choose(...keys) {
      await stage.sleep(600);
      pane.press(...keys);
    },
    async quit() {
      await this.say('/quit');
      await pane.sees(/\[exited 0\]/);
    },
    /** Signals the whole job: `pid` is only a launcher, and its child does the work. */
    async kill(signal = 'SIGKILL') {
      await stage.sleep(500);
      process.kill(-pid, signal);
      await pane.sees(/\[exited \d+\]/);
    },
  };
}
