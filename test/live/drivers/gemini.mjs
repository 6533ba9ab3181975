// Drives the real Gemini CLI, against a mock of the generateContent API.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { agentIn, defineDriver, literal, resumeHint } from '../driver.mjs';
import { hang, takeReply } from '../models/script.mjs';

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

export const say = (text) => ({ text });
const think = (detail) => ({ text: `**Weighing it** ${detail}`, thought: true });
const tool = (name, args = {}) => ({ functionCall: { name, args } });
export const bash = (command, more) => tool('run_shell_command', { command, description: 'Run a command', ...more });
const read = (file_path, part) =>
  tool('read_file', { file_path, ...(part && { start_line: part.offset, end_line: part.offset + part.limit - 1 }) });
export const edit = (file_path, old_string, new_string) =>
  tool('replace', { file_path, old_string, new_string, instruction: 'Change it' });
/** Only Gemini 2 models are given this tool. */
const plan = (todos) =>
  tool('write_todos', { todos: todos.map(({ text, status }) => ({ description: text, status })) });
function ask(question, ...labels) {
  const options = labels.map((label) => ({ label, description: label }));
  return tool('ask_user', { questions: [{ question, header: 'Choice', type: 'choice', options }] });
}
/** Starts a subagent, for which its parent waits. It gives its last words through a tool. */
function delegate(prompt, replies) {
  const report = tool('complete_task', { result: { response: replies.at(-1).text } });
  return [
    {
      ...tool('invoke_agent', { agent_name: 'generalist', prompt }),
      subagent: { prompt, replies: replies.with(-1, report) },
    },
  ];
}
export const fail = (code, status, message, details) => ({ error: { code, message, status, details } });

const candidate = (parts, last) =>
  JSON.stringify({
    candidates: [
      {
        content: { role: 'model', parts: parts.map((part) => ({ ...part, subagent: undefined })) },
        ...(last && { finishReason: 'STOP' }),
      },
    ],
    ...(last && { usageMetadata: USAGE }),
  });

const aside = (body) =>
  say(body.includes('state_snapshot') ? '<state_snapshot>Scripted work</state_snapshot>' : 'Scripted work');

/** Streamed requests take the next reply; side requests (summaries, token counts) get a stock answer. */
function api({ url }, body, response) {
  const json = (code, body) => response.writeHead(code, { 'content-type': 'application/json' }).end(body);
  if (url.includes(':countTokens')) return json(200, '{"totalTokens":1200}');
  if (!url.includes(':streamGenerateContent')) return json(200, candidate([aside(body)], true));
  const reply = takeReply(JSON.parse(body).contents.map(({ role, parts }) => (role === 'user' ? parts : undefined)));
  if (reply.error) return json(reply.error.code, JSON.stringify(reply));
  const parts = [reply].flat();
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const [at, part] of parts.entries()) {
    if (part === hang) return;
    response.write(`data: ${candidate([part], at === parts.length - 1)}\n\n`);
  }
  response.end();
}

const TODO_MARKS = { completed: '✓', in_progress: '»', pending: '☐' };
/** The text and, below it, an input box with no spinner. */
const finished = (text) => new RegExp(`${text}(?![^]*esc to cancel)[^]*Type your message`);
const runs = (command) => new RegExp(`[⊶⊷] +Shell ${command}[^]*esc to cancel, \\d`);
const screen = {
  ready: /Type your message/,
  thinking: /esc to cancel, \d/,
  finished,
  asksToRun: (command) => new RegExp(`\\? +Shell +${command}[^]*Allow execution`),
  asksToEdit: (file) => new RegExp(`${file}[^]*Apply this change\\?`),
  runs,
  refused: () => finished('Request cancelled'),
  interrupted: () => finished('Request cancelled'),
  asks: (question) => new RegExp(`${question}[^]*Enter to select`),
  answered: (option) => new RegExp(`→ ${option}[^]*esc to cancel, \\d`),
  failed: finished('API Error'),
  todos: (todos) => new RegExp(todos.map(({ text, status }) => `${TODO_MARKS[status]} ${text}`).join('[^]*')),
  subagentRuns: runs(''),
};

/** `settings` count only for a scenario's first agent. */
async function launch(stage, { cwd, args, allow, print, resume, outside, model = 'gemini-3.5-flash', settings }) {
  // Written once: `--before` may have added hooks to it for an earlier agent.
  if (!existsSync(join(stage.home, '.gemini/settings.json')))
    stage.write('.gemini/settings.json', JSON.stringify({ ...SETTINGS, ...settings }, null, 2));
  stage.keep('.gemini/tmp', '.gemini/settings.json');
  await stage.prepare();
  const env = {
    GEMINI_API_KEY: 'rig-dummy-key',
    GEMINI_MODEL: model,
    GOOGLE_GEMINI_BASE_URL: await stage.serve(api),
  };
  const flags = [
    ...(print ? ['-p', print] : []),
    ...(resume ? ['--resume', resumeHint(resume) ?? 'latest'] : []),
    ...(allow ? ['--yolo'] : []),
  ];
  const pane = stage.open(['gemini', ...flags, ...args], { cwd, env, outside });
  if (!print) await pane.sees(screen.ready, 120);
  let isUnfolded = false;
  return {
    ...agentIn(pane, screen, { quit: '/quit' }),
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
    seesUnfolded(pattern) {
      if (!isUnfolded) pane.press('C-t');
      isUnfolded = true;
      return pane.sees(pattern);
    },
  };
}

export const driver = defineDriver({
  vendor: 'gemini',
  launch,
  screen,
  replies: {
    say,
    think,
    command: bash,
    read,
    edit,
    ask,
    plan,
    delegate,
    failure: fail(400, 'INVALID_ARGUMENT', 'Unknown parameter'),
  },
});
