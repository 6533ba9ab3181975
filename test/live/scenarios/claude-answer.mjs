// Answering Claude Code through its hook, and prompting it through its pane.
import { readdirSync } from 'node:fs';
import { agentCannotAnswer, answeringStories } from '../answering/stories.mjs';
import { hereAndOverSsh, openUser, workFile } from '../answering/user.mjs';
import { bash, delegate, driver, edit, plan, read, say, tool } from '../drivers/claude.mjs';
import { setScript } from '../models/script.mjs';

const STORE = '.local/state/fleetwatch/hooks/claude-v1';

const askAll = (questions) =>
  tool('AskUserQuestion', {
    questions: questions.map(({ question, options, multiSelect = false }, at) => ({
      question,
      header: `Choice ${at}`,
      multiSelect,
      options: options.map((label) => ({ label, description: label })),
    })),
  });

const vendor = {
  edit: (path, before, after) => [read(path), edit(path, before, after)],
  dropUser: (id) => tool('mcp__crm__drop_user', { id }),
  mcpOptions: (crm) => ({ args: [`--mcp-config=${JSON.stringify({ mcpServers: { crm } })}`] }),
  askAll,
  answered: (label) => `"="${label}"`,
  // Commands ask one after another, and only reads at the same time.
  twoQueued(stage) {
    const subjects = ['one.txt', 'two.txt'];
    for (const name of subjects) stage.write(`private/${name}`, `The text of ${name}\n`);
    const reply = subjects.map((name) => read(`../private/${name}`));
    return { reply, subjects, happened: (name) => stage.modelWasSent(`The text of ${name}`) };
  },
  delegateAndWait: (prompt, replies) => [delegate(prompt, replies, { run_in_background: false })],
  subagentOptions: { env: { CLAUDE_CODE_FORK_SUBAGENT: '0' } },
};

export default {
  ...hereAndOverSsh({
    ...answeringStories(driver, vendor),

    async plan(stage, user) {
      const proposals = ['Add a table.', 'Add a column.'].flatMap((step) => [
        plan(`# Refunds\n\n${step}\n`),
        tool('ExitPlanMode'),
      ]);
      const agent = await driver.start(stage, 'Plan refunds', [...proposals, bash('touch built')], { mode: 'plan' });
      await user.exits(
        'sent-back',
        0,
        user.answer(await user.asked('Add a table.'), '--deny', '--reason', 'No new tables'),
      );
      await user.exits('approved', 0, user.answer(await user.asked('Add a column.'), '--allow'));
      await agent.sees(driver.screen.asksToRun('touch built'));
      stage.check(
        'model-told',
        [stage.modelWasSent('No new tables'), stage.modelWasSent('approved your plan')],
        [true, true],
      );
      stage.check('still-asks-for-each-step', workFile('built'), null);
    },

    async 'multiple-choice'(stage, user) {
      const extras = { question: 'Which extras?', options: ['Logs', 'Metrics', 'Traces'], multiSelect: true };
      const agent = await driver.start(stage, 'Set it up', [askAll([extras]), say('Noted.')]);
      await user.exits('answered', 0, user.answer(await user.asked('Which extras?'), '--option', '1,3'));
      await agent.finishes('Noted.');
      stage.check('model-told', stage.modelWasSent(vendor.answered('Logs, Traces')), true);
    },
  }),

  // A waiting hook would hide this dialog, so it must leave at once.
  async 'background-subagent'(stage) {
    const user = await openUser(stage);
    const agent = await driver.start(
      stage,
      'Have it checked',
      driver.replies.delegate('Audit it', [bash('touch audited')]),
    );
    await agent.sees(driver.screen.asksToRun('touch audited'));
    const row = await user.row(({ request }) => request?.text === 'touch audited');
    stage.check('no-id', row.request_id, null);
  },

  // A new session's prompt box shows a suggestion, which is no draft.
  async 'first-prompt'(stage) {
    const user = await openUser(stage);
    const agent = await driver.launch(stage, { stock: true });
    setScript('Say hello', [say('Hello.')]);
    await user.exits(
      'sent',
      0,
      user.run('send', (await user.row(({ state }) => state === 'idle')).session_id, 'Say hello'),
    );
    await agent.finishes('Hello.');
  },

  async print(stage) {
    await openUser(stage);
    setScript('Log it', [bash('touch logged'), say('It was not allowed.')]);
    const agent = await driver.launch(stage, { print: 'Log it' });
    await agent.sees(/It was not allowed[^]*\[exited 0\]/);
    stage.check('not-stalled-and-not-run', workFile('logged'), null);
  },

  async 'hook-ends-itself'(stage) {
    const user = await openUser(stage);
    const agent = await driver.start(stage, 'Log it', [bash('touch one'), bash('touch two')]);
    const hooksLeft = async () => (await stage.shell('pgrep -fc "fleetwatch-hoo[k] " || true')).stdout.trim();
    await user.asked('touch one');
    await agent.approve();
    await user.asked('touch two');
    await user.until("only the second hook's files", () => readdirSync(`${stage.home}/${STORE}`).length === 2);
    await agent.kill();
    await user.until('no hook', async () => (await hooksLeft()) === '0');
    stage.check('nothing-left', [readdirSync(`${stage.home}/${STORE}`), workFile('two')], [[], null]);
  },

  // The agent may write anywhere in its workspace, which here holds the folder that answers come through.
  async 'workspace-is-home'(stage) {
    const user = await openUser(stage);
    const agent = await driver.start(stage, 'Log it', [bash('touch logged')], { cwd: stage.home });
    await agent.sees(driver.screen.asksToRun('touch logged'));
    await stage.sleep(1000);
    stage.check('no-id', (await user.row(({ state }) => state === 'waiting')).request_id, null);
  },

  'agent-cannot-answer': async (stage) => agentCannotAnswer(driver, stage, await openUser(stage)),
};
