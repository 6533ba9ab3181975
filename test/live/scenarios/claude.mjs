// What is true of Claude Code sessions, each truth read first from the agent's own screen.
import {
  ask,
  bash,
  claude,
  delegate,
  edit,
  fail,
  hang,
  mark,
  plan,
  read,
  say,
  task,
  think,
  tool,
} from '../drivers/claude.mjs';

export const cwd = '/home/dev/shop';
export const row = (state, more) => ({
  vendor: 'claude',
  state,
  cwd,
  ...(state !== 'waiting' && state !== 'error' && { needs: null }),
  ...more,
});
const WORKING = /esc to interrupt/;
export const INTERRUPTED = /Interrupted · What should Claude do instead/;
export const asksToRun = (command) => new RegExp(`${command}[^]*Do you want to proceed`);
export const runs = (command) => new RegExp(`${command}[^]*esc to interrupt`);

/** Writes a silent script that runs until the returned function is called. */
export function slowScript(stage, name) {
  stage.write(`shop/${name}`, `until [ -e ${name}.over ]; do sleep 0.5; done\n`);
  return () => stage.write(`shop/${name}.over`, '');
}

/** Starts an agent and sends its first prompt. */
export async function start(stage, prompt, replies, more) {
  const agent = await claude(stage, { cwd, replies, ...more });
  await agent.say(prompt);
  return agent;
}

export default {
  async 'plain-turn'(stage) {
    const last = { last_user: 'Explain the checkout flow', last_agent: 'It has three steps.' };
    const replies = [[think('A short answer will do.'), say(last.last_agent)]];
    const agent = await start(stage, last.last_user, replies, { stock: true, mode: 'auto' });
    await agent.finishes(last.last_agent);
    await stage.moment('idle', [row('idle', last)]);
    await agent.quit();
    await stage.moment('quit', [row('done', last)]);
  },

  async 'no-prompt-yet'(stage) {
    await claude(stage, { cwd });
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

  async reads(stage) {
    const [cart, tax] = [`${cwd}/cart.js`, `${cwd}/tax.js`];
    for (const name of ['cart.js', 'tax.js']) stage.write(`shop/${name}`, '// a line\n'.repeat(30));
    const agent = await start(stage, 'Review the cart code', [
      [read(cart), read(tax)],
      read(cart, { offset: 10, limit: 5 }),
      read(cart),
      say('The cart looks right.'),
      bash('cat tax.js'),
      say('So does the tax.'),
    ]);
    await agent.finishes('The cart looks right.');
    await agent.sees(/Read \d files/);
    await stage.moment('read-tool', [row('idle', { hotspots: { [cart]: 3, [tax]: 1 } })]);
    await agent.say('Check the tax again');
    await agent.finishes('So does the tax.');
    await stage.moment('cat', [row('idle', { hotspots: { [cart]: 3, [tax]: 2 } })]);
  },

  async 'bash-permission'(stage) {
    const end = slowScript(stage, 'migrate.sh');
    const last_user = 'Migrate the database';
    const agent = await start(stage, last_user, [[say('Migrating now.'), bash('sh migrate.sh')], say('Migrated.')]);
    await agent.sees(asksToRun('sh migrate.sh'));
    await stage.moment('pending', [row('waiting', { last_user, needs: 'sh migrate.sh' })]);
    await agent.choose('Enter');
    await agent.sees(runs('sh migrate.sh'));
    await stage.moment('approved', [row('active', { last_user, doing: 'sh migrate.sh' })]);
    end();
    await agent.finishes('Migrated.');
    await stage.moment('finished', [row('idle', { last_user, last_agent: 'Migrated.' })]);
  },

  async 'edit-permission'(stage) {
    stage.write('shop/prices.toml', 'vat = 19\n');
    const file = `${cwd}/prices.toml`;
    const agent = await start(stage, 'Raise the VAT rate', [read(file), edit(file, '19', '21')]);
    await agent.sees(/Do you want to make this edit to prices\.toml/);
    await stage.moment('pending', [row('waiting', { needs: 'prices.toml' })]);
  },

  async 'permission-denied'(stage) {
    const last_user = 'Publish the package';
    const agent = await start(stage, last_user, [bash('sh publish.sh')]);
    await agent.sees(asksToRun('sh publish.sh'));
    await agent.choose('Escape');
    await agent.sees(INTERRUPTED);
    await stage.moment('denied', [row('idle', { last_user })]);
  },

  async 'allowed-command'(stage) {
    slowScript(stage, 'build.sh');
    const last_user = 'Build the release';
    const agent = await start(stage, last_user, [bash('sh build.sh')], { args: ['--allowedTools=Bash(sh build.sh)'] });
    await agent.sees(runs('sh build.sh'));
    await stage.moment('running', [row('active', { doing: 'sh build.sh' })]);
    agent.press('Escape');
    await agent.sees(INTERRUPTED);
    await stage.moment('interrupted', [row('idle', { last_user })]);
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

  async 'slow-model'(stage) {
    const last_user = 'Think hard about caching';
    const agent = await start(stage, last_user, [hang]);
    await agent.sees(WORKING);
    await stage.moment('silent', [row('active', { last_user })]);
    // Esc before the first token puts the prompt back in the input box and writes nothing.
    await agent.choose('Escape');
    await agent.sees(/─\n❯\sThink hard about caching/);
    await stage.moment('taken-back', [row('idle')]);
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

  async question(stage) {
    const last_user = 'Set up the storage layer';
    const agent = await start(stage, last_user, [ask('Which database?', 'Postgres', 'SQLite'), hang]);
    await agent.sees(/Which database\?[^]*enter to select/);
    await stage.moment('asked', [row('waiting', { needs: 'Which database?' })]);
    await agent.choose('Enter');
    await agent.sees(runs('→ Postgres'));
    await stage.moment('answered', [row('active')]);
  },

  async 'plan-approval'(stage) {
    const replies = [plan('# Refunds\n\n1. Add a refunds table.\n'), tool('ExitPlanMode')];
    const agent = await start(stage, 'Plan the refunds feature', replies, { mode: 'plan' });
    await agent.sees(/Add a refunds table[^]*❯ 1\. Yes/);
    await stage.moment('proposed', [row('waiting', { last_user: 'Plan the refunds feature' })]);
  },

  async 'api-error'(stage) {
    const agent = await start(stage, 'Summarise the orders', [
      fail(500, 'api_error', 'Internal server error'),
      say('Twelve orders.'),
    ]);
    await agent.sees(/API Error.*500/);
    await stage.moment('failed', [row('error', { last_user: 'Summarise the orders' })]);
    await agent.say('Try again');
    await agent.finishes('Twelve orders.');
    await stage.moment('recovered', [row('idle', { last_user: 'Try again', last_agent: 'Twelve orders.' })]);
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

  async 'killed-running'(stage) {
    slowScript(stage, 'build.sh');
    const agent = await start(stage, 'Build the release', [bash('sh build.sh')], { args: ['--allowedTools=Bash'] });
    await agent.sees(runs('sh build.sh'));
    await agent.kill();
    await stage.moment('killed', [row('done', { last_user: 'Build the release' })]);
  },

  async 'killed-waiting'(stage) {
    const last_user = 'Publish the package';
    const agent = await start(stage, last_user, [bash('sh publish.sh')]);
    await agent.sees(asksToRun('sh publish.sh'));
    await agent.kill();
    await stage.moment('killed', [row('done', { last_user })]);
    const again = await claude(stage, { cwd, args: ['--continue'] });
    await again.sees(INTERRUPTED);
    await stage.moment('continued', [row('idle', { last_user })]);
  },

  async print(stage) {
    const end = slowScript(stage, 'count.sh');
    const last_user = 'Count the products';
    const replies = [bash('sh count.sh'), say('There are 42.')];
    const agent = await claude(stage, { cwd, args: ['-p', last_user, '--allowedTools=Bash'], replies });
    // Print mode draws nothing while it works, so the running command is the evidence.
    await stage.shell("until pgrep -xf 'sh count.sh'; do sleep 0.1; done");
    await stage.moment('running', [row('active', { last_user, doing: 'sh count.sh' })]);
    end();
    await agent.sees(/There are 42\.[^]*\[exited 0\]/);
    await stage.moment('exited', [row('done', { last_user, last_agent: 'There are 42.' })]);
  },

  async resume(stage) {
    const session = '5b1f0c1e-7a52-4c1d-9e0b-3f6f1d2a8c44';
    const first = await start(stage, 'Name the new product', [say('Call it Pebble.')], {
      args: ['--session-id', session],
    });
    await first.finishes('Call it Pebble.');
    await first.quit();
    const second = await claude(stage, { cwd, args: ['--resume', session], replies: [bash('sh rename.sh')] });
    await second.sees(/Call it Pebble/);
    await stage.moment('reopened', [row('idle', { last_user: 'Name the new product', last_agent: 'Call it Pebble.' })]);
    await second.say('Rename it everywhere');
    await second.sees(asksToRun('sh rename.sh'));
    await stage.moment('pending', [row('waiting', { last_user: 'Rename it everywhere', needs: 'sh rename.sh' })]);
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

  // /clear ends one session and starts another in the same process.
  async clear(stage) {
    const agent = await start(stage, 'Describe the old logo', [say('A blue fish.'), bash('sh draw.sh')]);
    await agent.finishes('A blue fish.');
    await agent.say('/clear');
    await agent.sees(/^(?![^]*A blue fish)[^]*mode on/);
    const old = row('done', { last_user: 'Describe the old logo' });
    await stage.moment('cleared', [old, row('idle')]);
    await agent.say('Draw a new logo');
    await agent.sees(asksToRun('sh draw.sh'));
    await stage.moment('pending', [old, row('waiting', { last_user: 'Draw a new logo', needs: 'sh draw.sh' })]);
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
      args: ['--allowedTools=Bash'],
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

  async 'subagent-background'(stage) {
    const end = slowScript(stage, 'crawl.sh');
    const last_user = 'Have someone look for dead links';
    const child = delegate('Crawl the docs', [bash('sh crawl.sh'), say('No dead links.')]);
    const agent = await start(stage, last_user, [child, say('It is under way.'), say('The links are fine.')]);
    await agent.sees(asksToRun('sh crawl.sh'));
    await stage.moment('child-pending', [row('waiting', { last_user, subagents: 1, needs: 'sh crawl.sh' })]);
    await agent.choose('Enter');
    await agent.sees(/Waiting for 1 background agent[^]*mode on/);
    await stage.moment('child-running', [row('active', { last_user, subagents: 1 })]);
    end();
    await agent.finishes('The links are fine.');
    await stage.moment('child-finished', [row('idle', { last_user, last_agent: 'The links are fine.' })]);
  },

  async 'two-in-one-folder'(stage) {
    slowScript(stage, 'build.sh');
    const builder = await start(stage, 'Build the release', [bash('sh build.sh')], { args: ['--allowedTools=Bash'] });
    await builder.sees(runs('sh build.sh'));
    const publisher = await start(stage, 'Publish the package', [bash('sh publish.sh')]);
    await publisher.sees(asksToRun('sh publish.sh'));
    const building = row('active', { last_user: 'Build the release', doing: 'sh build.sh' });
    await stage.moment('both-open', [
      building,
      row('waiting', { last_user: 'Publish the package', needs: 'sh publish.sh' }),
    ]);
    await publisher.kill();
    await stage.moment('newer-killed', [building, row('done', { last_user: 'Publish the package' })]);
  },

  async 'odd-folder'(stage) {
    const odd = '/home/dev/my.shop-v2/new site 商店';
    const last_user = '请解释一下 this layout';
    const agent = await start(stage, last_user, [say('两栏布局')], { cwd: odd });
    await agent.sees(/两栏布局[^]*· done/);
    await stage.moment('idle', [row('idle', { cwd: odd, last_user, last_agent: '两栏布局' })]);
  },
};
