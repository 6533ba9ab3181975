// Drives xAI's real Grok CLI (Grok Build).
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { agentIn, defineDriver, resumeHint } from '../driver.mjs';
import { chatApi, fail, hang, say, tool } from '../models/chat.mjs';

export { fail, hang, say, tool };
export const bash = (command, more) =>
  tool('run_terminal_command', { command, description: 'Run a command', timeout: 600_000, ...more });
export const read = (target_file, more) => tool('read_file', { target_file, ...more });
const edit = (file_path, old_string, new_string) => tool('search_replace', { file_path, old_string, new_string });
/** Replaces the todo list; the items get the ids 1, 2, 3… */
export const plan = (...texts) =>
  tool('todo_write', {
    merge: false,
    todos: texts.map((content, at) => ({ id: `${at + 1}`, content, status: 'pending' })),
  });
export const mark = (number, status) => tool('todo_write', { todos: [{ id: `${number}`, status }] });
function ask(question, ...labels) {
  const options = labels.map((label) => ({ label, description: label }));
  return tool('ask_user_question', { questions: [{ question, options }] });
}
/** Starts a subagent that plays its own `replies`; it is known by its `prompt`, which must be unique. */
export const delegate = (prompt, replies, more) => ({
  ...tool('spawn_subagent', { prompt, description: prompt, ...more }),
  subagent: { prompt, replies },
});

/** A command on which the reviewer of `--permission-mode auto` never decides. */
export const HARD_TO_JUDGE = 'sh puzzle.sh';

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

const THINKING = /Waiting for response…[^]*│ ❯/;
const screen = {
  ready: /│ ❯/,
  thinking: THINKING,
  finished: (text) => new RegExp(`${text}[^]*Worked for \\d`),
  asksToRun: (command) => new RegExp(`┃ +${command}[^]*Yes, proceed`),
  asksToEdit: (file) => new RegExp(`Allow Edit to ${file}`),
  asksToDelegate: (prompt) => new RegExp(`Allow ${prompt}\\?`),
  // Grok shows a running command by its description, above an input box that a dialog would hide.
  runs: () => /Run a command… \d[^]*│ ❯[^]*send to bg/,
  refused: () => /Turn cancelled because a permission was denied/,
  interrupted: () => /Turn cancelled by user/,
  takenBack: (prompt) => new RegExp(`│ ❯ ${prompt}`),
  cutShort: /Grok stopped before this turn finished/,
  asks: (question) => new RegExp(`Waiting on answers for ${question}[^]*Enter:submit`),
  answered: () => THINKING,
  failed: /Bad request \(400\)/,
  subagentRuns: /1 subagent still running[^]*│ ❯/,
};

/** Side requests (titles, summaries, reviews) have no request id, or one that starts with "xai-". */
function aside(request, headers) {
  if (!/^(xai-|$)/.test(headers['x-grok-req-id'] ?? '')) return undefined;
  return JSON.stringify(request).includes(HARD_TO_JUDGE) ? hang : say('Scripted work');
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

function resumeFlags(earlier) {
  const session = resumeHint(earlier);
  return session ? ['--resume', session] : ['--continue'];
}

/**
 * Grok moves a command to the background after 15 seconds, which would end a moment in mid-measure; that is off unless the
 * scenario's first agent is `stock`. `keepsLog` records its debug log, which is large.
 */
async function launch(stage, { cwd, args, allow, print, resume, outside, stock = false, keepsLog }) {
  if (!existsSync(join(stage.home, '.grok/config.toml'))) {
    stage.write('.grok/config.toml', config(await stage.serve(chatApi(aside)), stock));
    keepSessions(stage);
  }
  if (keepsLog) stage.keep('.grok/logs/unified.jsonl');
  await stage.prepare();
  const flags = [
    ...(print ? ['-p', print] : []),
    ...(resume ? resumeFlags(resume) : []),
    ...(allow ? ['--always-approve'] : []),
  ];
  const pane = stage.open(['grok', ...flags, ...args], { cwd, outside, env: { XAI_API_KEY: 'rig-dummy-key' } });
  if (!print) await pane.sees(screen.ready);
  const agent = agentIn(pane, screen, { interrupt: 'C-c', clear: '/new' });
  /** Picks the dialog option with this label by its number. Enter alone would turn on always-approve. */
  const pick = (label) => agent.choose(pane.screen().match(new RegExp(`(\\d) \\(.\\) ${label}`))[1]);
  return {
    ...agent,
    approve: () => pick("Yes(?!, and don't|, allow all)"),
    refuse: () => pick('No, reject'),
    killTarget: pane.pid,
  };
}

export const driver = defineDriver({
  vendor: 'grok',
  launch,
  screen,
  replies: {
    say,
    command: bash,
    read,
    edit,
    ask,
    // The child gets a session folder beside its parent's, and asks after the parent's turn has ended.
    delegate: (prompt, replies) => [delegate(prompt, replies), say('It is under way.')],
    failure: fail(400, 'Unknown parameter'),
  },
});
