// Drives the real Goose CLI.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { agentIn, defineDriver } from '../driver.mjs';
import { chatApi, fail, say, tool } from '../models/chat.mjs';

export const bash = (command) => tool('shell', { command });
const MARKS = { completed: 'x', in_progress: '~', pending: ' ' };
export const plan = (todos) =>
  tool('todo__todo_write', { content: todos.map(({ text, status }) => `- [${MARKS[status]}] ${text}`).join('\n') });
export const delegate = (prompt, replies) => ({
  ...tool('delegate', { instructions: prompt }),
  subagent: { prompt, replies },
});
export const edit = (path, before, after) => tool('edit', { path, before, after });

const config = (url) => `GOOSE_PROVIDER: openai
GOOSE_MODEL: mock-1
OPENAI_HOST: ${url}
OPENAI_BASE_PATH: v1/chat/completions
GOOSE_TELEMETRY_ENABLED: false
extensions: {todo: {enabled: true, type: platform, name: todo, description: todo}}
`;

const ASKS = 'Goose would like to call the above tool';
const screen = {
  ready: /Enter to send[^\n]*\s*$/,
  thinking: /Ctrl\+C to interrupt/,
  finished: (text) => new RegExp(`${text}[^]*Enter to send`),
  asksToRun: (command) => new RegExp(`${command}[^◆◇]*◆ +${ASKS}`),
  runs: (command) => new RegExp(`command: ${command}(?![^]*◆)`),
  interrupted: () => /Interrupted, what should goose work on instead/,
  failed: /Unknown parameter[^]*Enter to send/,
};

async function launch(stage, { cwd, args, allow, print, resume, outside, env: more }) {
  if (!existsSync(join(stage.home, '.config/goose/config.yaml'))) {
    stage.write('.config/goose/config.yaml', config(await stage.serve(chatApi())));
    stage.keep('.local/share/goose/sessions/sessions.db', '.local/state/goose/logs/cli');
  }
  await stage.prepare();
  const env = { OPENAI_API_KEY: 'rig-dummy-key', GOOSE_DISABLE_KEYRING: '1', GOOSE_MODE: allow ? 'auto' : 'approve' };
  const words = print ? ['run', '-t', print] : ['session', ...(resume ? ['--resume', '--history'] : [])];
  const pane = stage.open(['goose', ...words, ...args], { cwd, outside, env: { ...env, ...more } });
  if (!print) await pane.sees(screen.ready);
  const agent = agentIn(pane, screen, { interrupt: 'C-c' });
  return { ...agent, refuse: () => agent.choose('Down', 'Down', 'Enter') };
}

export const driver = defineDriver({
  vendor: 'goose',
  launch,
  screen,
  replies: { say, command: bash, failure: fail(400, 'Unknown parameter') },
});
