// Drives the real Qwen Code CLI.
import { resolve } from 'node:path';
import { agentIn, cwd, defineDriver, resumeHint } from '../driver.mjs';
import { chatApi, fail, say, think, tool } from '../models/chat.mjs';

const bash = (command) => tool('run_shell_command', { command, is_background: false, timeout: 600_000 });
const read = (path, more) => tool('read_file', { file_path: resolve(cwd, path), ...more });
const edit = (path, old_string, new_string) => tool('edit', { file_path: resolve(cwd, path), old_string, new_string });
const plan = (todos) =>
  tool('todo_write', { todos: todos.map(({ text, status }, at) => ({ id: `${at + 1}`, content: text, status })) });
function ask(question, ...labels) {
  const options = labels.map((label) => ({ label, description: label }));
  return tool('ask_user_question', { questions: [{ question, header: 'Choice', multiSelect: false, options }] });
}
const delegate = (prompt, replies) => [
  {
    ...tool('agent', { description: prompt, prompt, subagent_type: 'general-purpose', run_in_background: false }),
    subagent: { prompt, replies },
  },
];

const SETTINGS = {
  security: { auth: { selectedType: 'openai' } },
  general: { enableAutoUpdate: false },
  // These run further requests after each turn.
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
  ui: { enableFollowupSuggestions: false },
  privacy: { usageStatisticsEnabled: false },
  tools: { approvalMode: 'default', todoWrite: { enabled: true } },
};

const TODO_MARKS = { completed: '●', in_progress: '◐', pending: '○' };
const finished = (text) => new RegExp(`${text}(?![^]*esc to cancel)[^]*Type your message`);
const screen = {
  ready: /Type your message/,
  thinking: /esc to cancel/,
  finished,
  asksToRun: (command) => new RegExp(`${command}[^]*Yes, allow once`),
  asksToDelegate: (prompt) => new RegExp(`Agent ${prompt}[^]*Do you want to proceed`),
  asksToEdit: (file) => new RegExp(`${file}[^]*Apply this change`),
  runs: (command) => new RegExp(`${command}(?![^]*Yes, allow once)[^]*esc to cancel`),
  refused: finished,
  interrupted: () => /^(?![^]*esc to cancel)/,
  asks: (question) => new RegExp(`${question}[^]*SQLite`),
  answered: (option) => new RegExp(`${option}[^]*esc to cancel`),
  failed: finished('API Error'),
  todos: (todos) => new RegExp(todos.map(({ text, status }) => `${TODO_MARKS[status]}.? +${text}`).join('[^]*')),
};

/**
 * Qwen writes one record at a time between frames, so on a busy machine its transcript trails its screen by seconds.
 * This waits for the words of a moment, and then for the writing to stop.
 */
async function untilWritten(stage, truths) {
  const words = truths.flatMap(({ last_user, last_agent, needs, doing }) => [last_user, last_agent, needs, doing]);
  for (const text of words.filter(Boolean))
    await stage.shell(`until grep -rqF '${text}' ~/.qwen/projects; do sleep 0.3; done`);
  await stage.shell(
    'until [ "${size-none}" = "$(du -sb ~/.qwen/projects)" ]; do size=$(du -sb ~/.qwen/projects); sleep 2; done',
  );
}

async function launch(stage, { cwd, args, allow, print, resume, outside, settings }) {
  stage.write('.qwen/settings.json', JSON.stringify({ ...SETTINGS, ...settings }));
  stage.keep('.qwen/projects', '.qwen/sessions');
  stage.beforeMoments((truths) => untilWritten(stage, truths));
  await stage.prepare();
  const env = {
    OPENAI_API_KEY: 'rig-dummy-key',
    OPENAI_BASE_URL: `${await stage.serve(chatApi())}/v1`,
    OPENAI_MODEL: 'mock-1',
  };
  const session = resume && resumeHint(resume);
  const flags = [
    ...(print ? ['-p', print] : []),
    ...(session ? ['--resume', session] : resume ? ['--continue'] : []),
    ...(allow ? ['--yolo'] : []),
  ];
  const pane = stage.open(['qwen', ...flags, ...args], { cwd, env, outside });
  if (!print) await pane.sees(screen.ready, 120);
  return agentIn(pane, screen, { quit: '/quit' });
}

export const driver = defineDriver({
  vendor: 'qwen',
  launch,
  screen,
  replies: { say, think, command: bash, read, edit, ask, plan, delegate, failure: fail(400, 'Unknown parameter') },
});
