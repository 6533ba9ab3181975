// Drives the real Kimi Code CLI.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { agentIn, defineDriver } from '../driver.mjs';
import { chatApi, fail, say, think, tool } from '../models/chat.mjs';

const bash = (command) => tool('Bash', { command });
const read = (path, part) => tool('Read', { path, line_offset: part?.offset, n_lines: part?.limit });
const edit = (path, old_string, new_string) => tool('Edit', { path, old_string, new_string });
const plan = (todos) =>
  tool('TodoList', {
    todos: todos.map(({ text, status }) => ({ title: text, status: status === 'completed' ? 'done' : status })),
  });
function ask(question, ...labels) {
  const options = labels.map((label) => ({ label, description: label }));
  return tool('AskUserQuestion', { questions: [{ question, header: 'Choice', options }] });
}
const delegate = (prompt, replies) => [
  { ...tool('Agent', { prompt, description: prompt }), subagent: { prompt, replies } },
];

const config = (url) => `default_model = "mock"
telemetry = false

[providers.mock]
type = "openai"
base_url = "${url}/v1"
api_key = "rig-dummy-key"

[models.mock]
provider = "mock"
model = "mock-1"
max_context_size = 100000
`;

const TODO_MARKS = { completed: '✓', in_progress: '●', pending: '○' };
const TRUST = /Trust this folder\?/;
const finished = (text) => new RegExp(`${text}(?![^]*(🌑|🌒|🌓|🌔|🌕|🌖|🌗|🌘))[^]*context:`);
const screen = {
  ready: /context:/,
  thinking: /[🌑-🌘⠀-⣿]/u,
  finished,
  asksToRun: (command) => new RegExp(`Run this command\\?[^]*${command}[^]*Approve once`),
  asksToEdit: (file) => new RegExp(`${file}[^]*Approve once`),
  runs: (command) => new RegExp(`^(?![^]*Approve once)[^]*${command}`),
  interrupted: () => /Interrupted/i,
  asks: (question) => new RegExp(`${question}[^]*SQLite`),
  answered: (option) => new RegExp(`^(?![^]*Ready to submit)[^]*${option}`),
  failed: finished('Unknown parameter'),
  todos: (todos) => new RegExp(todos.map(({ text, status }) => `${TODO_MARKS[status]} ${text}`).join('[^]*')),
};

/** Unless `trusted`, it is left at the question whether to trust a new folder. */
async function launch(stage, { cwd, args, allow, print, resume, outside, trusted = true }) {
  if (!existsSync(join(stage.home, '.kimi-code/config.toml')))
    stage.write('.kimi-code/config.toml', config(await stage.serve(chatApi())));
  stage.keep('.kimi-code/sessions', '.kimi-code/config.toml');
  await stage.prepare();
  const flags = [...(print ? ['-p', print] : allow ? ['--auto'] : []), ...(resume ? ['--continue'] : [])];
  const pane = stage.open(['kimi', ...flags, ...args], { cwd, outside, env: { KIMI_CODE_NO_AUTO_UPDATE: '1' } });
  const agent = {
    ...agentIn(pane, screen, { clear: '/new' }),
    async answer() {
      await this.choose('Enter');
      await pane.sees(/Ready to submit your answers/);
      await this.choose('Enter');
    },
  };
  if (print) return agent;
  await pane.sees(new RegExp(`${TRUST.source}|${screen.ready.source}`));
  if (trusted && TRUST.test(pane.screen())) await agent.choose('Enter');
  await pane.sees(trusted ? screen.ready : TRUST);
  return agent;
}

export const driver = defineDriver({
  vendor: 'kimi',
  launch,
  screen,
  replies: { say, think, command: bash, read, edit, ask, plan, delegate, failure: fail(400, 'Unknown parameter') },
});
