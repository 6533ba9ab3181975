// Drives the real Claude Code CLI.
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { agentIn, cwd, defineDriver, resumeHint } from '../driver.mjs';
import { fail, messagesApi, say, think, tool } from '../models/messages.mjs';

export { fail, hang, say, tool } from '../models/messages.mjs';
export const bash = (command, more) => tool('Bash', { command, timeout: 600_000, ...more });
export const read = (path, more) => tool('Read', { file_path: resolve(cwd, path), ...more });
export const edit = (path, old_string, new_string) =>
  tool('Edit', { file_path: resolve(cwd, path), old_string, new_string });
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
  subagent: { prompt, replies },
});

const KEY = 'rig-dummy-key';
/** The CLI logs its system prompt and tool schemas, 130 KB a session; these flags keep recordings small. */
const LEAN = ['--system-prompt=Scripted.', '--system-prompt-snapshot=off'];
const TOOLS = 'Read,Bash,Edit,Write,Agent,AskUserQuestion,ExitPlanMode,TaskCreate,TaskUpdate,TodoWrite';

export const INTERRUPTED = /Interrupted · What should Claude do instead/;
const runs = (command) => new RegExp(`${command}[^]*esc to interrupt`);
const screen = {
  ready: / on \(shift\+tab|mode on/,
  thinking: /esc to interrupt/,
  finished: (text) => new RegExp(`${text}[^]*· done \\d`),
  asksToRun: (command) => new RegExp(`${command}[^]*Do you want to proceed`),
  asksToEdit: (file) => new RegExp(`Do you want to make this edit to ${file}`),
  runs,
  refused: () => new RegExp(`${INTERRUPTED.source}|Rejected update`),
  interrupted: () => INTERRUPTED,
  takenBack: (prompt) => new RegExp(`─\\n❯\\s${prompt}`),
  cutShort: INTERRUPTED,
  asks: (question) => new RegExp(`${question}[^]*enter to select`),
  answered: (option) => runs(`→ ${option}`),
  failed: /API Error.*500/,
  subagentRuns: /Waiting for 1 background agent[^]*mode on/,
};

/** Earlier agents may be running, so their entries stay and the file is swapped in whole. */
function configure(stage, path, cwd, trusted) {
  const file = join(stage.home, path);
  const old = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  const projects = { ...old.projects, [cwd]: { ...old.projects?.[cwd], hasTrustDialogAccepted: trusted } };
  const customApiKeyResponses = { approved: [KEY], rejected: [] };
  stage.write(`${path}.new`, JSON.stringify({ ...old, hasCompletedOnboarding: true, customApiKeyResponses, projects }));
  renameSync(`${file}.new`, file);
}

function resumeFlags(earlier) {
  const session = resumeHint(earlier);
  return session ? ['--resume', session] : ['--continue'];
}

/**
 * `stock` keeps the CLI's own prompt and tools; `older` runs a version whose status file holds no status; `configDir` is
 * a home below the user's; `ready` is what the screen shows once it has started; `through` is a command that runs it.
 */
async function launch(stage, options) {
  const { cwd, allow, print, resume, outside, mode = 'manual', trusted = true, stock, older, configDir, env } = options;
  const { ready = older ? /for shortcuts/ : screen.ready } = options;
  configure(stage, join(configDir ?? '', '.claude.json'), cwd, trusted);
  stage.keep(...['sessions', 'projects', 'tasks'].map((folder) => join(configDir ?? '.claude', folder)));
  await stage.prepare();
  const args = [
    ...(print ? ['-p', print] : []),
    ...(resume ? resumeFlags(resume) : []),
    ...options.args,
    ...(allow ? ['--allowedTools=Bash'] : []),
  ];
  const argv = older
    ? [join(stage.agents, 'older-claude/node_modules/.bin/claude'), ...args, '--system-prompt=Scripted.']
    : ['claude', ...args, `--permission-mode=${mode}`, ...(stock ? [] : [...LEAN, `--tools=${TOOLS}`])];
  const pane = stage.open([...(options.through ?? []), ...argv], {
    cwd,
    outside,
    env: {
      ANTHROPIC_BASE_URL: await stage.serve(messagesApi),
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      ...(configDir && { CLAUDE_CONFIG_DIR: join(stage.home, configDir) }),
      ...env,
    },
  });
  if (!print) await pane.sees(ready);
  return { ...agentIn(pane, screen), killTarget: pane.pid };
}

export const driver = defineDriver({
  vendor: 'claude',
  launch,
  screen,
  replies: {
    say,
    think,
    command: bash,
    read,
    edit,
    ask,
    delegate: (prompt, replies) => [delegate(prompt, replies), say('It is under way.')],
    failure: fail(500, 'api_error', 'Internal server error'),
  },
});
