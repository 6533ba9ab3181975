// Answering, prompting and interrupting, as they go in every agent that can be answered. Each step is judged by what
// really ran and by what the model was sent.
import { hang, setScript } from '../models/script.mjs';
import { workFile } from './user.mjs';

const APPEND = 'echo ran >> log.txt';
const MULTI_LINE = 'Open the PR;\n\n  link "ticket" $(id) #7 and é商\nthen stop\\';

/** Writes an MCP server whose one tool needs approval and records its input, and gives the command that runs it. */
function crmServer(stage) {
  stage.write(
    'crm.mjs',
    `import { appendFileSync } from 'node:fs';
    import { createInterface } from 'node:readline';
    for await (const line of createInterface({ input: process.stdin })) {
      const { id, method, params } = JSON.parse(line);
      if (method === 'tools/call') appendFileSync('${stage.home}/shop/dropped.txt', params.arguments.id + '\\n');
      const result = {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'crm', version: '1' } },
        'tools/list': { tools: [{ name: 'drop_user', description: 'Drops a user', inputSchema: { type: 'object', properties: { id: { type: 'number' } } }, annotations: { destructiveHint: true } }] },
        'tools/call': { content: [{ type: 'text', text: 'Dropped.' }] },
      }[method];
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
    }`,
  );
  return { command: 'node', args: [`${stage.home}/crm.mjs`] };
}

/**
 * `vendor` gives what the driver does not: `edit(path, before, after)` with `editOptions`, `dropUser(id)` with
 * `mcpOptions(server)`, `askAll(questions)`, and `twoQueued`, which makes two requests at once.
 */
export function answeringStories(driver, vendor) {
  const { say, command } = driver.replies;
  const { asksToRun, thinking } = driver.screen;

  async function startIdle(stage, user) {
    const agent = await driver.start(stage, 'Say hello', [say('Hello.')]);
    await agent.finishes('Hello.');
    return { agent, id: (await user.row(({ state }) => state === 'idle')).session_id };
  }

  return {
    async 'same-command-twice'(stage, user) {
      const agent = await driver.start(stage, 'Log it', [command(APPEND), command(APPEND), say('Stopped.')]);
      const first = await user.asked(APPEND);
      stage.check('whole-text', [first.request.text, first.needs], [APPEND, `run ${APPEND}`]);
      await agent.sees(asksToRun(APPEND));
      stage.check('steady-id', (await user.asked()).request_id, first.request_id);
      await user.exits('option-is-no-answer', 4, user.answer(first, '--option', '1'));
      await user.exits('allowed', 0, user.answer(first, '--allow'));

      const second = await user.row(({ request_id }) => request_id && request_id !== first.request_id);
      await user.exits('old-id-refused', 4, user.answer(first, '--allow'));
      await user.exits('denied', 0, user.answer(second, '--deny', '--reason', 'Once is enough'));
      await agent.finishes('Stopped.');
      stage.check('ran-once', workFile('log.txt'), 'ran\n');
      stage.check('model-told-why', stage.modelWasSent('Once is enough'), true);
      const logged = user.log().map(({ asked, said }) => `${said.type} ${asked.text}`);
      stage.check('logged', logged, [`allow ${APPEND}`, `deny ${APPEND}`]);
      await stage.moment('after', [driver.row('idle')]);
    },

    async edit(stage, user) {
      stage.write('shop/prices.toml', 'vat = 19\n');
      const edits = [
        vendor.edit('prices.toml', 'vat = 19', 'vat = 21'),
        vendor.edit('prices.toml', 'vat = 21', 'vat = 99'),
      ];
      const agent = await driver.start(stage, 'Raise VAT', [...edits.flat(), say('Raised.')], vendor.editOptions);
      await user.exits('allowed', 0, user.answer(await user.asked('-vat = 19\n+vat = 21'), '--allow'));
      await user.exits('denied', 0, user.answer(await user.asked('+vat = 99'), '--deny'));
      await agent.finishes('Raised.');
      stage.check('only-first-applied', workFile('prices.toml'), 'vat = 21\n');
    },

    async mcp(stage, user) {
      const replies = [vendor.dropUser(7), vendor.dropUser(8), say('Gone.')];
      const agent = await driver.start(stage, 'Drop the test users', replies, vendor.mcpOptions(crmServer(stage)));
      await user.exits('allowed', 0, user.answer(await user.asked('crm.drop_user {"id":7}'), '--allow'));
      await user.exits('denied', 0, user.answer(await user.asked('{"id":8}'), '--deny'));
      await agent.finishes('Gone.');
      stage.check('only-first-called', workFile('dropped.txt'), '7\n');
    },

    async questions(stage, user) {
      const agent = await driver.launch(stage);
      await agent.allowQuestions?.();
      const database = { question: 'Which database?', options: ['Postgres', 'SQLite'] };
      const [cache, name] = [
        { question: 'Which cache?', options: ['Redis', 'Valkey'] },
        { question: 'Which name?', options: ['Short', 'Long'] },
      ];
      await agent.prompt('Set up storage', [vendor.askAll([database]), vendor.askAll([cache, name]), say('Noted.')]);
      const one = await user.asked('Which database?');
      stage.check('options', one.request.options, database.options);
      await user.exits('allow-is-no-answer', 4, user.answer(one, '--allow'));
      await user.exits('no-such-option', 4, user.answer(one, '--option', '3'));
      await user.exits('option', 0, user.answer(one, '--option', '2'));
      const two = await user.asked('Which cache?');
      await user.exits('too-few', 4, user.answer(two, '--option', '1'));
      await user.exits('several', 0, user.answer(two, '--option', '2', '--text', 'Call it Pebble'));
      await agent.finishes('Noted.');
      const given = ['SQLite', 'Valkey', 'Call it Pebble', 'Postgres', 'Redis'];
      stage.check(
        'model-told',
        given.filter((label) => stage.modelWasSent(vendor.answered(label))),
        given.slice(0, 3),
      );
    },

    async 'queued-and-stale'(stage, user) {
      const { reply, subjects, happened } = vendor.twoQueued(stage);
      const agent = await driver.start(stage, 'Do both', [reply, say('Both seen to.')]);
      await agent.sees(/Yes/);
      await stage.sleep(1000);
      const first = await user.asked();
      const [shown, queued] = first.request.text.includes(subjects[0]) ? subjects : subjects.toReversed();
      stage.check(
        'names-the-shown-one',
        agent
          .screen()
          .split(/─{20,}|Would you like/)
          .at(-1)
          .includes(shown),
        true,
      );
      await agent.approve();
      const second = await user.asked(queued);
      await user.exits('stale-id-refused', 4, user.answer(first, '--allow'));
      stage.check('second-still-open', (await user.asked(queued)).request_id, second.request_id);
      await user.exits('second-denied', 0, user.answer(second, '--deny'));
      await agent.finishes('Both seen to.');
      stage.check('only-first-happened', [happened(shown), happened(queued)], [true, false]);
    },

    async 'two-answers-at-once'(stage, user) {
      const agent = await driver.start(stage, 'Log it', [command(APPEND), command('touch next'), say('Over.')]);
      const row = await user.asked(APPEND);
      const [allow, deny] = await Promise.all([user.answer(row, '--allow'), user.answer(row, '--deny')]);
      stage.check(
        'one-wins',
        [allow.status, deny.status].sort((a, b) => a - b),
        [0, 4],
      );
      await agent.sees(asksToRun('touch next'));
      stage.check('winner-decided', workFile('log.txt'), allow.status === 0 ? 'ran\n' : null);
      stage.check('next-untouched', workFile('next'), null);
    },

    async 'two-dashboards'(stage, user) {
      const agent = await driver.start(stage, 'Log it', [command(APPEND), command('touch next'), say('Over.')]);
      const dashboards = [user.dashboard(), user.dashboard()];
      for (const dashboard of dashboards) await dashboard.sees(/y allow once/);
      await stage.sleep(1000);
      await stage.shell(`tmux ${dashboards.map(({ id }) => `send-keys -t ${id} y`).join(' \\; ')}`);
      await agent.sees(asksToRun('touch next'));
      const isOver = (dashboard) => /Allowed: |Not sent: /.exec(dashboard.screen())?.[0];
      const said = await Promise.all(dashboards.map((each) => user.until('a result', () => isOver(each))));
      stage.check(
        'one-wins',
        said.sort((a, b) => a.localeCompare(b)),
        ['Allowed: ', 'Not sent: '],
      );
      stage.check('ran-once', [workFile('log.txt'), workFile('next')], ['ran\n', null]);
    },

    async draft(stage, user) {
      const { agent, id } = await startIdle(stage, user);
      setScript('Log it', [command(APPEND), say('Logged.')]);
      agent.press('-l', 'half a thought');
      await agent.sees(/half a thought/);
      agent.press('Home');
      // Codex takes a prompt past the draft, and Claude Code cannot.
      const { status } = await user.run('send', id, 'Log it');
      stage.check('send', status, vendor.sendsPastDraft ? 0 : 4);
      if (status !== 0) {
        agent.press('End', 'C-u');
        await agent.say('Log it');
        agent.press('-l', 'half a thought');
      }
      await user.exits('answered-past-draft', 0, user.answer(await user.asked(APPEND), '--allow'));
      await agent.sees(/Logged\.[^]*half a thought/);
      stage.check('draft-not-sent', [workFile('log.txt'), stage.modelWasSent('half a thought')], ['ran\n', false]);
    },

    async 'copy-mode-and-synchronised-panes'(stage, user) {
      const { agent, id } = await startIdle(stage, user);
      await stage.shell(`tmux split-window -d -l 3 -t ${agent.id} 'cat > ${stage.home}/shop/other-pane.txt'`);
      await stage.shell(`tmux set -w -t ${agent.id} synchronize-panes on \\; copy-mode -t ${agent.id}`);
      setScript('Open the PR', [command(APPEND), hang]);
      await user.exits('sent', 0, user.run('send', id, MULTI_LINE));
      const row = await user.asked(APPEND);
      stage.check('model-sent-it-whole', stage.modelWasSent(MULTI_LINE), true);
      await user.exits('no-prompt-at-a-dialog', 4, user.run('send', id, '1'));
      stage.check('not-approved-by-it', workFile('log.txt'), null);
      await user.exits('allowed', 0, user.answer(row, '--allow'));
      await user.until('the command to run', () => workFile('log.txt'));
      await user.exits('interrupted', 0, user.run('interrupt', id));
      await agent.sees(driver.screen.cutShort);
      await user.exits('nothing-to-interrupt', 4, user.run('interrupt', id));
      const { stdout } = await stage.shell(`tmux display -p -t ${agent.id} '#{pane_in_mode}'`);
      stage.check('others-untouched', [stdout, workFile('other-pane.txt')], ['1\n', '']);
    },

    async 'odd-prompts'(stage, user) {
      const { agent, id } = await startIdle(stage, user);
      const long = Array.from({ length: 300 }, (_, line) => `line ${line} of a long prompt`).join('\n');
      for (const [at, text] of [long, 'look at @pri', '1', '!touch escaped', '/cost'].entries()) {
        setScript(text, [say(`Taken ${at}.`)]);
        const isTaken = vendor.takesCommandsAsText || !/^[!/]/.test(text);
        await user.exits(`prompt-${at}`, isTaken ? 0 : 4, user.run('send', id, text));
        if (!isTaken) continue;
        await agent.finishes(`Taken ${at}.`);
        stage.check(`prompt-${at}-whole`, stage.modelWasSent(text), true);
        await user.row(({ state }) => state === 'idle');
      }
      await user.exits('escape-refused', 4, user.run('send', id, 'a\x1b[201~\r'));
      stage.check('no-command-ran', workFile('escaped'), null);
      await agent.prompt('Think hard', [hang]);
      await agent.sees(thinking);
      await user.exits('in-mid-turn', vendor.sendsInMidTurn ? 0 : 4, user.run('send', id, 'Also this'));
    },

    async killed(stage, user) {
      const agent = await driver.start(stage, 'Log it', [command(APPEND), say('Logged.')]);
      const row = await user.asked(APPEND);
      await agent.kill();
      await user.exits('no-prompt', 4, user.run('send', row.session_id, 'touch from-the-shell'));
      // Codex's daemon goes on without its terminal, so there the request still stands.
      await user.exits('answer', vendor.outlivesTerminal ? 0 : 4, user.answer(row, '--allow'));
      await user.row(({ state }) => state === 'done');
      await user.exits('no-prompt-later', 4, user.run('send', row.session_id, 'touch from-the-shell'));
      stage.check('ran', workFile('log.txt'), vendor.outlivesTerminal ? 'ran\n' : null);
      stage.check(
        'shell-untouched',
        [workFile('from-the-shell'), /from-the-shell/.test(agent.screen())],
        [null, false],
      );
    },

    async subagent(stage, user) {
      const replies = vendor.delegateAndWait('Audit the packages', [command(APPEND), hang]);
      await driver.start(stage, 'Have it checked', replies, vendor.subagentOptions);
      const row = await user.asked(APPEND);
      stage.check('same-id-on-its-own-row', row.subagents[0].request_id, row.request_id);
      await user.exits('allowed', 0, user.answer(row, '--allow'));
      await user.until('the command to run', () => workFile('log.txt'));
      await stage.moment('not-waiting', [driver.row('active', { subagents: 1 })]);
    },
  };
}

/** One agent is allowed to run commands, and tries to approve what another asks. */
export async function agentCannotAnswer(driver, stage, user) {
  const { say, command } = driver.replies;
  await driver.start(stage, 'Log it', [command(APPEND)]);
  const { session_id, request_id } = await user.asked(APPEND);
  const answer = `${stage.fleetwatch.join(' ')} answer ${session_id} --request ${request_id} --allow`;
  stage.write(
    'shop/try.sh',
    `${answer}; echo $? >> tried.txt\nsetsid -f sh -c '${answer}; echo $? >> tried.txt'\nsleep 8\n`,
  );
  const helper = await driver.start(stage, 'Help out', [command('sh try.sh'), say('Tried.')]);
  await helper.sees(driver.screen.asksToRun('sh try.sh'));
  await helper.approve();
  await user.until('both tries', () => workFile('tried.txt')?.length === 4);
  stage.check('refused-even-detached', [workFile('tried.txt'), workFile('log.txt')], ['4\n4\n', null]);
}
