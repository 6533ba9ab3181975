// Drives the real Cline CLI. The first one starts a daemon, which runs the sessions of those that follow.
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { agentIn, cwd, defineDriver, literal } from '../driver.mjs';
import { chatApi, fail, say, think, tool } from '../models/chat.mjs';

export { say, tool };
export const bash = (...commands) => tool('run_commands', { commands });
const read = (path, part) =>
  tool('read_files', {
    files: [
      { path: resolve(cwd, path), ...(part && { start_line: part.offset, end_line: part.offset + part.limit - 1 }) },
    ],
  });
const edit = (path, old_text, new_text) => tool('editor', { path: resolve(cwd, path), old_text, new_text });
const ask = (question, ...options) => tool('ask_question', { question, options });
export const delegate = (task, replies) => ({
  ...tool('spawn_agent', { systemPrompt: 'Scripted.', task }),
  subagent: { prompt: task, replies },
});

/** Until these are marked as shown, each launch opens with an advertisement that swallows keys. */
const NOTICES = { shown: { 'cline-cli-cline-pass-intro': true, 'cline-cli-desktop-launch': true } };

const finished = (text) => new RegExp(`^(?![^]*esc to cancel)[^]*${text}`, 'i');
const asksToRun = (command) => new RegExp(`Approve tool call\\?[^]*${command}[^]*Approve`);
const screen = {
  ready: /What can I do for you\?|Ask anything/,
  thinking: /esc to cancel/i,
  finished,
  asksToRun,
  asksToEdit: asksToRun,
  runs: (command) => new RegExp(`^(?![^]*Approve tool call)[^]*${command}`),
  interrupted: () => finished(''),
  asks: (question) => new RegExp(`Cline is asking a question[^]*${question}`),
  answered: (option) => new RegExp(`^(?![^]*Cline is asking)[^]*${option}`),
  failed: finished('Unknown parameter'),
};

async function launch(stage, { cwd, args, allow = false, print, resume, outside }) {
  const data = join(stage.home, '.cline/data');
  if (!existsSync(join(data, 'settings/providers.json'))) {
    stage.write('.cline/data/settings/cli-notices.json', JSON.stringify(NOTICES));
    await stage.shell(
      `cline auth -p openai-compatible -k rig-dummy-key -m mock-1 -b ${await stage.serve(chatApi())}/v1`,
    );
  }
  stage.keep('.cline/data/sessions');
  await stage.prepare();
  const session = resume && readdirSync(join(data, 'sessions')).sort().at(-1);
  const flags = ['--auto-approve', `${allow}`, ...(session ? ['--id', session] : []), print ?? '-i'];
  const pane = stage.open(['cline', ...flags, ...args], { cwd, outside, env: { CLINE_NO_AUTO_UPDATE: '1' } });
  if (!print) await pane.sees(screen.ready);
  const agent = agentIn(pane, screen, { approve: 'y', refuse: 'n' });
  return {
    ...agent,
    /** A busy terminal takes the Enter for part of a paste, and makes its first session some seconds after it. */
    async prompt(text, replies) {
      await agent.prompt(text, replies);
      await stage.sleep(1500);
      if (new RegExp(`─\\s*❯ ${literal(text)}\\s*─`).test(pane.screen())) pane.press('Enter');
      await stage.shell(`until ls ${data}/sessions/*/*.json; do sleep 0.2; done`);
    },
  };
}

export const driver = defineDriver({
  vendor: 'cline',
  launch,
  screen,
  replies: { say, think, command: bash, read, edit, ask, failure: fail(400, 'Unknown parameter') },
});
