// Answering and prompting Codex through its daemon.
import { agentCannotAnswer, answeringStories } from '../answering/stories.mjs';
import { hereAndOverSsh, openUser, workFile } from '../answering/user.mjs';
import { ALONE, awaitAgents, cell, delegate, diff, driver, ESCALATED, js, run, say, tool } from '../drivers/codex.mjs';

const vendor = {
  edit: (path, before, after) => [cell(js('apply_patch', diff(path, before, after)))],
  editOptions: { config: 'sandbox_mode = "read-only"' },
  dropUser: (id) => cell(js('mcp__crm__drop_user', { id })),
  mcpOptions: ({ command, args }) => ({
    config: `mcp_servers.crm = { command = "${command}", args = ${JSON.stringify(args)}, required = true, startup_timeout_sec = 60 }`,
  }),
  askAll: (questions) =>
    tool('request_user_input', {
      questions: questions.map(({ question, options }, at) => ({
        id: `choice_${at}`,
        header: 'Choice',
        question,
        options: options.map((label) => ({ label, description: label })),
      })),
    }),
  answered: (label) => `"answers":["${label}"]`,
  twoQueued() {
    const subjects = ['one.txt', 'two.txt'];
    const calls = subjects.map(
      (name) => `tools.exec_command(${JSON.stringify({ cmd: `touch ${name}`, ...ESCALATED })})`,
    );
    const reply = cell('// @exec: {"yield_time_ms": 600000}', `await Promise.all([${calls.join(', ')}]);`);
    return { reply, subjects, happened: (name) => workFile(name) !== null };
  },
  delegateAndWait: (prompt, replies) => [delegate('audit', prompt, replies), awaitAgents],
  sendsPastDraft: true,
  sendsInMidTurn: true,
  takesCommandsAsText: true,
  outlivesTerminal: true,
};

export default {
  ...hereAndOverSsh({
    ...answeringStories(driver, vendor),

    // The question after a plan is the terminal's own. The daemon has no request for it, and cannot close it.
    async plan(stage, user) {
      const agent = await driver.launch(stage);
      await agent.allowQuestions();
      await agent.prompt('Plan refunds', [say('<proposed_plan>\n# Refunds\n- Add a table\n</proposed_plan>')]);
      await agent.sees(/Implement this plan\?/);
      const row = await user.row(({ request }) => request?.text.includes('Add a table'));
      stage.check('no-id', row.request_id, null);
      await user.exits('no-prompt-at-a-dialog', 4, user.run('send', row.session_id, '1'));
    },
  }),

  async 'no-daemon'(stage) {
    const user = await openUser(stage);
    const agent = await driver.start(stage, 'Say hello', [say('Hello.'), run('touch logged', ESCALATED)], ALONE);
    await agent.finishes('Hello.');
    const { session_id } = await user.row(({ state }) => state === 'idle');
    await user.exits('queued', 0, user.run('send', session_id, '--', '--log it\nnow'));
    stage.check('no-id', (await user.row(({ request }) => request?.text === 'touch logged')).request_id, null);
    stage.check('model-sent-it-whole', stage.modelWasSent('--log it\nnow'), true);
    stage.check('no-daemon-started', (await stage.shell('pgrep -fc "managed-daemo[n]" || true')).stdout, '0\n');
  },

  async 'watching-changes-nothing'(stage) {
    const user = await openUser(stage);
    const agent = await driver.start(stage, 'Log it', [run('touch logged', ESCALATED), say('Logged.')]);
    await user.asked('touch logged');
    await agent.approve();
    await agent.finishes('Logged.');
    stage.check('one-user-agent', new Set(stage.modelRequests.map(({ headers }) => headers['user-agent'])).size, 1);

    stage.write('.config/fleetwatch/config.toml', 'read_only = true\n');
    await agent.prompt('Again', [run('touch again', ESCALATED)]);
    stage.check('read-only', (await user.row(({ request }) => request?.text === 'touch again')).request_id, null);
  },

  'agent-cannot-answer': async (stage) => agentCannotAnswer(driver, stage, await openUser(stage)),
};
