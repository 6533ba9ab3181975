// Drives the real Copilot CLI, offline, with a provider of the user's own.
import { agentIn, defineDriver } from '../driver.mjs';
import { fail, messagesApi, say, tool } from '../models/messages.mjs';

export { say, tool };
export const bash = (command, more) =>
  tool('bash', { command, description: 'Run a script', initial_wait: 600, ...more });
export const view = (path, more) => tool('view', { path, ...more });
export const sql = (query) => tool('sql', { description: 'Track the work', query });
function ask(message, ...choices) {
  return tool('ask_user', { message, requestedSchema: { properties: { choice: { type: 'string', enum: choices } } } });
}
/** Starts a subagent that plays its own `replies`; it is known by its `prompt`, which must be unique. */
const delegate = (prompt, replies, mode) => ({
  ...tool('task', { description: prompt, prompt, agent_type: 'general-purpose', name: 'helper', mode }),
  subagent: { prompt, replies },
});

const finished = (text) => new RegExp(`${text}[^]*\\? help`);
const runs = (command) => new RegExp(`${command}[^]*❯[^]*esc (interrupt|edit prompt|stop)`);
const screen = {
  ready: /\? help/,
  thinking: runs(''),
  finished,
  asksToRun: (command) => new RegExp(`${command}[^]*Do you want to run this command`),
  runs,
  refused: finished,
  interrupted: finished,
  takenBack: (prompt) => new RegExp(`─\\n❯\\s${prompt}`),
  asks: (question) => new RegExp(`${question}[^]*❯`),
  answered: runs,
  failed: finished('The request was bad'),
};

/** `through` is a command that is given the CLI's own to run, and `ready` what the screen shows once it has started. */
async function launch(stage, { cwd, args, allow, print, resume, outside, trusted = true, through = [], ready }) {
  if (trusted) stage.write('.copilot/config.json', JSON.stringify({ trustedFolders: [cwd], appTipShown: true }));
  stage.keep('.copilot/session-state', '.copilot/open-sessions-state.json');
  await stage.prepare();
  const env = {
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_TYPE: 'anthropic',
    COPILOT_PROVIDER_BASE_URL: await stage.serve(messagesApi),
    COPILOT_PROVIDER_API_KEY: 'rig-dummy-key',
    COPILOT_MODEL: 'claude-sonnet-4.5',
  };
  const flags = [
    ...(print ? ['-p', print] : []),
    ...(resume ? ['--continue'] : []),
    ...(allow ? ['--allow-all-tools'] : []),
  ];
  const pane = stage.open([...through, 'copilot', ...flags, ...args], { cwd, env, outside });
  if (!print) await pane.sees(ready ?? (trusted ? screen.ready : /Do you trust the files/));
  const agent = agentIn(pane, screen, { interrupt: 'C-c' });
  return {
    ...agent,
    /** It takes two presses close together, and a busy machine can read them as one. */
    async takeBack() {
      for (let tries = 0; tries < 5 && screen.thinking.test(pane.screen()); tries++) {
        await agent.choose('Escape');
        await stage.sleep(200);
        pane.press('Escape');
        await stage.sleep(3000);
      }
    },
    /** The process keeps the old session for some seconds more. */
    async clear(lastReply) {
      await agent.clear(lastReply);
      await stage.shell('until grep -q session.shutdown ~/.copilot/session-state/*/events.jsonl; do sleep 0.2; done');
    },
    /** The binary that npm's loader runs. */
    killTarget: async () => Number((await stage.shell(`pgrep -P ${pane.pid()}`)).stdout),
  };
}

export const driver = defineDriver({
  vendor: 'copilot',
  launch,
  screen,
  replies: {
    say,
    command: bash,
    ask,
    delegate: (prompt, replies) => [delegate(prompt, replies, 'background'), say('It is under way.')],
    failure: fail(400, 'invalid_request_error', 'The request was bad'),
  },
});
