// Drives the real OpenCode, and its fork Kilo.
import { agentIn, defineDriver } from '../driver.mjs';
import { chatApi, fail, say, think, tool } from '../models/chat.mjs';

export const bash = (command) => tool('bash', { command, description: 'Run a command', timeout: 600_000 });
const read = (filePath, more) => tool('read', { filePath, ...more });
const edit = (filePath, oldString, newString) => tool('edit', { filePath, oldString, newString });
const plan = (todos) =>
  tool('todowrite', { todos: todos.map(({ text, status }) => ({ content: text, status, priority: 'medium' })) });
function ask(question, ...labels) {
  const options = labels.map((label) => ({ label, description: label }));
  return tool('question', { questions: [{ question, header: 'Choice', options }] });
}
const delegate = (prompt, replies) => [
  { ...tool('task', { description: prompt, prompt, subagent_type: 'general' }), subagent: { prompt, replies } },
];

const settings = (url) => ({
  model: 'mock/mock-1',
  small_model: 'mock/mock-1',
  autoupdate: false,
  share: 'disabled',
  snapshot: false,
  enabled_providers: ['mock'],
  provider: {
    mock: {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: `${url}/v1`, apiKey: 'rig-dummy-key' },
      models: {
        'mock-1': { limit: { context: 100_000, output: 4000 }, cost: { input: 3, output: 15, cache_read: 0.3 } },
      },
    },
  },
});

/** These take half a minute of CPU to start. */
const START_SECONDS = 180;
const BUSY = 'esc (again to )?interrupt';
const atRest = (pattern) => new RegExp(`^(?![^]*(${BUSY}|Permission required))[^]*${pattern}[^]*ctrl\\+p commands`);
const screen = {
  ready: /Ask anything/,
  thinking: new RegExp(BUSY),
  finished: atRest,
  asksToRun: (command) => new RegExp(`Permission required[^]*${command}`),
  asksToEdit: (file) => new RegExp(`Permission required[^]*${file}`),
  runs: (command) => new RegExp(`^(?![^]*Permission required)[^]*${command}[^]*${BUSY}`),
  refused: atRest,
  interrupted: () => atRest('interrupted'),
  asks: (question) => new RegExp(`${question}[^]*esc dismiss`),
  // Kilo folds the answer away.
  answered: (option) => new RegExp(`^(?![^]*esc dismiss)[^]*(${option}|1 answered)[^]*${BUSY}`),
  todos: (list) => new RegExp(`\\[•\\] ${list.find(({ status }) => status === 'in_progress').text}`),
  failed: atRest('Unknown parameter'),
};

/** `vendor` also names the command, its folders and its variables. `verbs` gives those that the fork does otherwise. */
export function driverFor(vendor, verbs = () => ({})) {
  const variable = (name) => `${vendor.toUpperCase()}_${name}`;
  const launched = new WeakSet();

  async function launch(stage, { cwd, args, allow, print, resume, outside }) {
    if (!launched.has(stage)) {
      launched.add(stage);
      stage.write(`.config/${vendor}/${vendor}.json`, JSON.stringify(settings(await stage.serve(chatApi()))));
      stage.keep(`.local/share/${vendor}/${vendor}.db`, `.local/share/${vendor}/log/opencode.log`);
    }
    await stage.prepare();
    const env = {
      [variable('DISABLE_MODELS_FETCH')]: '1',
      [variable('DISABLE_AUTOUPDATE')]: '1',
      [variable('TELEMETRY_LEVEL')]: 'off',
      [variable('PERMISSION')]: JSON.stringify({ bash: allow ? 'allow' : 'ask', edit: allow ? 'allow' : 'ask' }),
    };
    const flags = [...(print ? ['run', print] : []), ...(resume ? ['--continue'] : [])];
    const pane = stage.open([vendor, ...flags, ...args], { cwd, outside, env });
    if (!print) await pane.sees(resume ? /ctrl\+p commands/ : screen.ready, START_SECONDS);
    const agent = agentIn(pane, screen, { clear: '/new' });
    return {
      ...agent,
      /** The first Esc only asks for a second. */
      async interrupt() {
        await agent.choose('Escape');
        await agent.choose('Escape');
      },
      ...verbs(agent),
    };
  }

  const replies = {
    say,
    think,
    command: bash,
    read,
    edit,
    ask,
    plan,
    delegate,
    failure: fail(400, 'Unknown parameter'),
  };
  return defineDriver({ vendor, launch, screen, replies });
}

export const driver = driverFor('opencode');
