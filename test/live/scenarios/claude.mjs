// What is true of Claude Code sessions, each truth read first from the agent's own screen.
import { slowScript } from '../driver.mjs';
import { bash, delegate, driver, fail, hang, INTERRUPTED, mark, plan, say, task, tool } from '../drivers/claude.mjs';
import { stories } from '../stories.mjs';

const { launch, start, row } = driver;
const { asksToRun, runs } = driver.screen;

export default {
  ...stories(driver, {
    'plain-turn': { launch: { stock: true, mode: 'auto' }, moments: { opened: false } },
    'approval-given': { name: 'bash-permission' },
    'approval-refused': { name: 'permission-denied' },
    'edit-denied': { name: 'edit-permission', moments: { pending: { last_user: undefined }, denied: false } },
    'allowed-command': { launch: { allow: false, args: ['--allowedTools=Bash(sh build.sh)'] } },
    question: { moments: { asked: { last_user: undefined }, answered: { last_user: undefined } } },
    reads: { launch: { allow: false } },
    resume: { launch: { args: ['--session-id', '5b1f0c1e-7a52-4c1d-9e0b-3f6f1d2a8c44'] } },
    subagent: { name: 'subagent-background' },
    'outside-tmux': false,
  }),

  async 'no-prompt-yet'(stage) {
    await launch(stage);
    await stage.moment('opened', [row('idle')]);
  },

  async 'closing-question'(stage) {
    const agent = await start(stage, 'Is the cart code fine?', [say('It is. Shall I add tests too?')]);
    await agent.finishes('add tests too?');
    await stage.moment('idle', [row('idle', { last_agent: 'Shall I add tests too?' })]);
  },

  async tasks(stage) {
    const agent = await start(stage, 'Add gift cards to the shop', [
      task('Design the table'),
      task('Write the endpoint'),
      task('Drop this one'),
      task('Document it'),
      [mark(1, 'completed'), mark(2, 'in_progress'), mark(3, 'deleted')],
      say('The table is designed.'),
      [mark(2, 'completed'), mark(4, 'in_progress')],
      hang,
    ]);
    const todos = (...statuses) =>
      ['Design the table', 'Write the endpoint', 'Document it'].map((text, at) => ({ text, status: statuses[at] }));
    await agent.finishes('The table is designed.');
    await agent.sees(/✔ Design the table[^]*◼ Write the endpoint[^]*◻ Document it/);
    await stage.moment('idle', [row('idle', { todos: todos('completed', 'in_progress', 'pending') })]);
    await agent.say('Carry on');
    await agent.sees(/◼ Document it/);
    await agent.sees(/✔ Write the endpoint/);
    await stage.moment('working', [row('active', { todos: todos('completed', 'completed', 'in_progress') })]);
  },

  async 'todo-write'(stage) {
    const todos = [
      { text: 'Find the leak', status: 'completed' },
      { text: 'Patch the pool', status: 'in_progress' },
      { text: 'Run the soak test', status: 'pending' },
    ];
    const write = (list) =>
      tool('TodoWrite', {
        todos: list.map(({ text, status }) => ({ content: text, status, activeForm: `Now: ${text}` })),
      });
    const replies = [
      write([{ text: 'Look around', status: 'in_progress' }]),
      write(todos),
      [say('On to the pool.'), hang],
    ];
    const agent = await start(stage, 'Fix the connection leak', replies, { env: { CLAUDE_CODE_ENABLE_TASKS: '0' } });
    // This list is never drawn, so the reply that follows its acceptance is the evidence.
    await agent.sees(runs('On to the pool'));
    await stage.moment('working', [row('active', { todos })]);
  },

  // A read-only command needs no permission and leaves no call-started record.
  async 'read-only-command'(stage) {
    stage.write('shop/server.log', '');
    const agent = await start(stage, 'Watch the server log', [bash('tail -f server.log')]);
    await agent.sees(runs('tail -f server.log'));
    await stage.moment('running', [row('active', { doing: 'tail -f server.log' })]);
  },

  async 'background-shell'(stage) {
    const agent = await start(stage, 'Start the dev server', [
      bash('sleep 600', { run_in_background: true }),
      say('It is up.'),
    ]);
    await agent.sees(/done .* 1 shell still running/);
    await stage.moment('turn-over', [row('idle', { last_agent: 'It is up.' })]);
  },

  async 'stalled-stream'(stage) {
    const last_user = 'Compare the two designs';
    const agent = await start(stage, last_user, [[say('The first is simpler.'), hang]]);
    await agent.sees(runs('The first is simpler'));
    await stage.moment('mid-reply', [row('active', { last_user })]);
    agent.press('Escape');
    await agent.sees(INTERRUPTED);
    await stage.moment('interrupted', [row('idle', { last_user })]);
  },

  async 'plan-approval'(stage) {
    const replies = [plan('# Refunds\n\n1. Add a refunds table.\n'), tool('ExitPlanMode')];
    const agent = await start(stage, 'Plan the refunds feature', replies, { mode: 'plan' });
    await agent.sees(/Add a refunds table[^]*❯ 1\. Yes/);
    await stage.moment('proposed', [row('waiting', { last_user: 'Plan the refunds feature' })]);
  },

  async 'rate-limit'(stage) {
    const agent = await start(stage, 'Summarise the refunds', [
      fail(429, 'rate_limit_error', 'Too many tokens this minute'),
    ]);
    await agent.sees(/API Error.*429/);
    await stage.moment('limited', [row('error')]);
  },

  async retrying(stage) {
    const agent = await start(stage, 'List the suppliers', [
      fail(529, 'overloaded_error', 'Overloaded', { 'retry-after': '55' }),
    ]);
    await agent.sees(/retrying in \d+/i);
    await stage.moment('backing-off', [row('active')]);
  },

  async fork(stage) {
    const first = await start(stage, 'Sketch the search page', [say('A box and a list.')]);
    await first.finishes('A box and a list.');
    await first.quit();
    const second = await start(stage, 'Try a grid instead', [say('A box and a grid.')], {
      args: ['--continue', '--fork-session'],
    });
    await second.finishes('A box and a grid.');
    await stage.moment('forked', [
      row('done', { last_user: 'Sketch the search page' }),
      row('idle', { last_user: 'Try a grid instead' }),
    ]);
  },

  async compact(stage) {
    const last_user = 'And the returns policy?';
    const replies = [say('Free over fifty.'), say('Thirty days.'), say('<summary>Policies were discussed.</summary>')];
    const agent = await start(stage, 'What is the shipping policy?', replies);
    await agent.finishes('Free over fifty.');
    await agent.say(last_user);
    await agent.finishes('Thirty days.');
    await agent.say('/compact');
    await agent.sees(/Compacted/);
    await stage.moment('compacted', [row('idle', { last_user, last_agent: 'Thirty days.' })]);
  },

  async 'local-commands'(stage) {
    const last_user = 'Tidy the imports';
    const agent = await start(stage, last_user, [say('Tidied.'), say('Noted.')]);
    await agent.finishes('Tidied.');
    await agent.say('/rename imports');
    await agent.sees(/Session renamed/);
    await stage.moment('slash', [row('idle', { last_user, last_agent: 'Tidied.' })]);
    await agent.say('!echo hello');
    await agent.finishes('Noted.');
    await stage.moment('bang', [row('idle', { last_user })]);
    await agent.say('/model');
    await agent.sees(/Select model/);
    await stage.moment('menu-open', [row('idle', { last_user })]);
  },

  async queued(stage) {
    const end = slowScript(stage, 'test.sh');
    const agent = await start(stage, 'Run the tests', [bash('sh test.sh'), say('Both are fine.')], {
      allow: true,
    });
    await agent.sees(runs('sh test.sh'));
    await agent.say('Check the linter too');
    await agent.sees(/Queued/);
    await stage.moment('queued', [row('active', { doing: 'sh test.sh' })]);
    end();
    await agent.finishes('Both are fine.');
    await stage.moment('absorbed', [row('idle', { last_user: 'Check the linter too', last_agent: 'Both are fine.' })]);
  },

  async 'subagent-foreground'(stage) {
    slowScript(stage, 'audit.sh');
    const last_user = 'Have someone check our packages';
    const replies = [delegate('Audit the dependencies', [bash('sh audit.sh')], { run_in_background: false })];
    const agent = await start(stage, last_user, replies, { env: { CLAUDE_CODE_FORK_SUBAGENT: '0' } });
    await agent.sees(asksToRun('sh audit.sh'));
    await stage.moment('child-pending', [row('waiting', { last_user, subagents: 1, needs: 'sh audit.sh' })]);
    await agent.choose('Enter');
    await agent.sees(runs('sh audit.sh'));
    await stage.moment('child-running', [row('active', { last_user, subagents: 1 })]);
  },

  async 'odd-folder'(stage) {
    const odd = '/home/dev/my.shop-v2/new site 商店';
    const last_user = '请解释一下 this layout';
    const agent = await start(stage, last_user, [say('两栏布局')], { cwd: odd });
    await agent.sees(/两栏布局[^]*· done/);
    await stage.moment('idle', [row('idle', { cwd: odd, last_user, last_agent: '两栏布局' })]);
  },
};
