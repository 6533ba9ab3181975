// Starts the real Copilot CLI in a pane, offline. Its model provider is the mock Messages API of claude.mjs.
import { api, tool } from './claude.mjs';

export { fail, hang, say, tool } from './claude.mjs';
export const bash = (command, more) =>
  tool('bash', { command, description: 'Run a script', initial_wait: 600, ...more });
export const view = (path, more) => tool('view', { path, ...more });
export const sql = (query) => tool('sql', { description: 'Track the work', query });
export function ask(message, ...choices) {
  return tool('ask_user', { message, requestedSchema: { properties: { choice: { type: 'string', enum: choices } } } });
}
/** Starts a subagent that plays its own `replies`; it is known by its `prompt`, which must be unique. */
export const delegate = (prompt, replies, mode) => ({
  ...tool('task', { description: prompt, prompt, agent_type: 'general-purpose', name: 'helper', mode }),
  replies,
});

const AT_REST = String.raw`\? help`;

/** Returns the pane, with a few verbs. */
export async function copilot(stage, { cwd, args = [], replies = [], trusted = true }) {
  if (trusted) stage.write('.copilot/config.json', JSON.stringify({ trustedFolders: [cwd], appTipShown: true }));
  stage.keep('.copilot/session-state', '.copilot/open-sessions-state.json');
  await stage.prepare();
  const env = {
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_TYPE: 'anthropic',
    COPILOT_PROVIDER_BASE_URL: await stage.serve(api(replies, 'Scripted work')),
    COPILOT_PROVIDER_API_KEY: 'rig-dummy-key',
    COPILOT_MODEL: 'claude-sonnet-4.5',
  };
  const pane = stage.open(['copilot', ...args], { cwd, env });
  if (!args.includes('-p')) await pane.sees(trusted ? new RegExp(AT_REST) : /Do you trust the files/);
  return {
    ...pane,
    /** Waits until the screen shows `text` and, below it, the footer of a session at rest. */
    finishes: (text) => pane.sees(new RegExp(`${text.replace(/[^\w\s]/g, '\\$&')}[^]*${AT_REST}`)),
    /** Presses keys in a dialog, once it has had time to accept them. */
    async choose(...keys) {
      await stage.sleep(600);
      pane.press(...keys);
    },
    async quit() {
      await pane.say('/exit');
      await pane.sees(/\[exited 0\]/);
    },
    /** Kills the binary that npm's loader runs. */
    async kill() {
      const { stdout } = await stage.shell(`pgrep -P "$(pgrep -P "$(tmux display -pt ${pane.id} '#{pane_pid}')")"`);
      process.kill(Number(stdout), 'SIGKILL');
      await pane.sees(/\[exited \d+\]/);
    },
  };
}
