// What is true of Grok CLI sessions, each truth read first from the agent's own screen.
import {
  ask,
  bash,
  delegate,
  edit,
  fail,
  grok,
  hang,
  HARD_TO_JUDGE,
  mark,
  plan,
  read,
  say,
  tool,
} from '../drivers/grok.mjs';

const cwd = '/home/dev/shop';
const row = (state, more) => ({
  vendor: 'grok',
  state,
  cwd,
  ...(state !== 'waiting' && state !== 'error' && { needs: null }),
  ...more,
});
const THINKING = /Waiting for response…[^]*│ ❯/;
// Grok shows a running command by its description, above an input box that a dialog would hide.
const RUNNING = /Run a command… \d[^]*│ ❯[^]*send to bg/;
const asksToRun = (command) => new RegExp(`┃ +${command}[^]*Yes, proceed`);

/** Writes a silent script that runs until the returned function is called. */
function slowScript(stage, name) {
  stage.write(`shop/${name}`, `until [ -e ${name}.over ]; do sleep 0.5; done\n`);
  return () => stage.write(`shop/${name}.over`, '');
}

/** Starts an agent and sends its first prompt. */
async function start(stage, prompt, replies, more) {
  const agent = await grok(stage, { cwd, replies, ...more });
  await agent.say(prompt);
  return agent;
}

export default {
  async 'plain-turn'(stage) {
    const last = { last_user: 'Explain the checkout flow', last_agent: 'It has three steps.' };
    const agent = await grok(stage, { cwd, replies: [say(last.last_agent)] });
    await stage.moment('opened', [row('idle')]);
    await agent.say(last.last_user);
    await agent.finishes(last.last_agent);
    await stage.moment('idle', [row('idle', last)]);
    await agent.quit();
    await stage.moment('quit', [row('done', last)]);
  },

  // The later calls carry only an id and a status, and the last `plan` record is not yet on disk.
  async todos(stage) {
    const texts = ['Design the table', 'Write the endpoint', 'Document it'];
    const todos = (...statuses) => texts.map((text, at) => ({ text, status: statuses[at] }));
    const agent = await start(stage, 'Add gift cards to the shop', [
      plan(...texts),
      mark(1, 'completed'),
      say('The table is designed.'),
      mark(2, 'completed'),
      mark(3, 'in_progress'),
      hang,
    ]);
    await agent.finishes('The table is designed.');
    agent.press('C-t');
    await agent.sees(/✓ Design the table[^]*□ Write the endpoint[^]*□ Document it/);
    await stage.moment('idle', [row('idle', { todos: todos('completed', 'pending', 'pending') })]);
    await agent.choose('C-t');
    await agent.say('Carry on');
    await agent.sees(THINKING);
    agent.press('C-t');
    await agent.sees(/✓ Write the endpoint[^]*▶ Document it/);
    await stage.moment('working', [row('active', { todos: todos('completed', 'completed', 'in_progress') })]);
  },

  async reads(stage) {
    const [cart, tax] = [`${cwd}/cart.js`, `${cwd}/tax.js`];
    for (const name of ['cart.js', 'tax.js']) stage.write(`shop/${name}`, '// a line\n'.repeat(30));
    const agent = await start(stage, 'Review the cart code', [
      [read('cart.js'), read(tax)],
      read(cart, { offset: 10, limit: 5 }),
      read('./cart.js'),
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
    await agent.approve();
    await agent.sees(RUNNING);
    await stage.moment('approved', [row('active', { last_user, doing: 'sh migrate.sh' })]);
    end();
    await agent.finishes('Migrated.');
    await stage.moment('finished', [row('idle', { last_user, last_agent: 'Migrated.' })]);
  },

  async 'edit-denied'(stage) {
    stage.write('shop/prices.toml', 'vat = 19\n');
    const last_user = 'Raise the VAT rate';
    const agent = await start(stage, last_user, [read('prices.toml'), edit('prices.toml', '19', '21')]);
    await agent.sees(/Allow Edit to prices\.toml/);
    await stage.moment('pending', [row('waiting', { last_user, needs: 'prices.toml' })]);
    await agent.reject();
    await agent.sees(/Turn cancelled because a permission was denied/);
    await stage.moment('denied', [row('idle', { last_user })]);
  },

  async 'allowed-command'(stage) {
    slowScript(stage, 'build.sh');
    const last_user = 'Build the release';
    const agent = await start(stage, last_user, [bash('sh build.sh')], { args: ['--always-approve'] });
    await agent.sees(RUNNING);
    await stage.moment('running', [row('active', { doing: 'sh build.sh' })]);
    agent.press('C-c');
    await agent.sees(/Turn cancelled by user/);
    await stage.moment('interrupted', [row('idle', { last_user })]);
  },

  // Left to its defaults, Grok stops waiting after 15 seconds and later wakes itself with a prompt that nobody typed.
  async 'moved-to-background'(stage) {
    const end = slowScript(stage, 'import.sh');
    const last_user = 'Import the catalogue';
    const replies = [bash('sh import.sh'), say('It is still going.'), say('The import is over.')];
    const agent = await start(stage, last_user, replies, { args: ['--always-approve'], stock: true });
    await agent.finishes('It is still going.');
    await agent.sees(/1 command still running/);
    await stage.moment('turn-over', [row('idle', { last_user, last_agent: 'It is still going.' })]);
    end();
    await agent.finishes('The import is over.');
    await stage.moment('woken', [row('idle', { last_user, last_agent: 'The import is over.' })]);
  },

  async question(stage) {
    const last_user = 'Set up the storage layer';
    const agent = await start(stage, last_user, [ask('Which database?', 'Postgres', 'SQLite'), hang]);
    await agent.sees(/Waiting on answers for Which database\?[^]*Enter:submit/);
    await stage.moment('asked', [row('waiting', { last_user, needs: 'Which database?' })]);
    await agent.choose('Enter');
    await agent.sees(THINKING);
    await stage.moment('answered', [row('active', { last_user })]);
  },

  async 'slow-model'(stage) {
    const last_user = 'Think hard about caching';
    const agent = await start(stage, last_user, [hang]);
    stage.keep('.grok/logs/unified.jsonl');
    await agent.sees(THINKING);
    await stage.moment('silent', [row('active', { last_user })]);
    // Ctrl+C before the first token puts the prompt back in the input box, and no record ends the turn.
    await agent.choose('C-c');
    await agent.sees(/│ ❯ Think hard about caching/);
    await stage.moment('taken-back', [row('idle')]);
  },

  async 'api-error'(stage) {
    const limited = fail(429, 'Too many tokens this minute');
    const agent = await start(stage, 'Summarise the orders', [
      fail(400, 'Unknown parameter'),
      say('Twelve orders.'),
      limited,
      limited,
    ]);
    await agent.sees(/Bad request \(400\)/);
    await stage.moment('failed', [row('error', { last_user: 'Summarise the orders' })]);
    await agent.say('Try again');
    await agent.finishes('Twelve orders.');
    await stage.moment('recovered', [row('idle', { last_user: 'Try again', last_agent: 'Twelve orders.' })]);
    await agent.say('And the refunds');
    await agent.sees(/Retry failed: Too many tokens/);
    await stage.moment('limited', [row('error', { last_user: 'And the refunds' })]);
  },

  async 'killed-waiting'(stage) {
    const last_user = 'Publish the package';
    const agent = await start(stage, last_user, [bash('sh publish.sh')]);
    await agent.sees(asksToRun('sh publish.sh'));
    await agent.kill();
    await stage.moment('killed', [row('done', { last_user })]);
    const again = await grok(stage, { cwd, args: ['--continue'] });
    await again.sees(/Grok stopped before this turn finished/);
    await stage.moment('continued', [row('idle', { last_user })]);
  },

  async resume(stage) {
    const first = await start(stage, 'Name the new product', [say('Call it Pebble.')]);
    await first.finishes('Call it Pebble.');
    await first.quit();
    const session = first.screen().match(/--resume (\S+)/)[1];
    const second = await grok(stage, { cwd, args: ['--resume', session], replies: [bash('sh rename.sh')] });
    await second.sees(/Call it Pebble/);
    await stage.moment('reopened', [row('idle', { last_user: 'Name the new product', last_agent: 'Call it Pebble.' })]);
    await second.say('Rename it everywhere');
    await second.sees(asksToRun('sh rename.sh'));
    await stage.moment('pending', [row('waiting', { last_user: 'Rename it everywhere', needs: 'sh rename.sh' })]);
  },

  // A headless run never appears in active_sessions.json.
  async print(stage) {
    const end = slowScript(stage, 'count.sh');
    const last_user = 'Count the products';
    const replies = [bash('sh count.sh'), say('There are 42.')];
    const agent = await grok(stage, { cwd, args: ['-p', last_user, '--always-approve'], replies });
    // It draws nothing while it works, so the running command is the evidence.
    await stage.shell("until pgrep -xf 'sh count.sh'; do sleep 0.1; done");
    await stage.moment('running', [row('active', { last_user, doing: 'sh count.sh' })]);
    end();
    await agent.sees(/There are 42\.[^]*\[exited 0\]/);
    await stage.moment('exited', [row('done', { last_user, last_agent: 'There are 42.' })]);
  },

  // The child gets a session folder beside its parent's, and asks after the parent's turn has ended.
  async subagent(stage) {
    const end = slowScript(stage, 'crawl.sh');
    const last_user = 'Have someone look for dead links';
    const child = delegate('Crawl the docs', [bash('sh crawl.sh'), say('No dead links.')]);
    const agent = await start(stage, last_user, [child, say('It is under way.'), say('The links are fine.')]);
    await agent.sees(/Allow Crawl the docs\?/);
    await agent.approve();
    await agent.sees(asksToRun('sh crawl.sh'));
    await stage.moment('child-pending', [row('waiting', { last_user, subagents: 1, needs: 'sh crawl.sh' })]);
    await agent.approve();
    await agent.sees(/1 subagent still running[^]*│ ❯/);
    await stage.moment('child-running', [row('active', { last_user, subagents: 1 })]);
    end();
    await agent.finishes('The links are fine.');
    await stage.moment('child-finished', [row('idle', { last_user, last_agent: 'The links are fine.' })]);
  },

  async 'two-in-one-folder'(stage) {
    slowScript(stage, 'build.sh');
    const builder = await start(stage, 'Build the release', [bash('sh build.sh')], { args: ['--always-approve'] });
    await builder.sees(RUNNING);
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

  // The log says that the call was allowed, and the title that it runs.
  async 'plan-approval'(stage) {
    const agent = await start(stage, 'Plan the gift cards', [tool('enter_plan_mode'), tool('exit_plan_mode'), hang]);
    await agent.sees(/No plan written yet/);
    await stage.moment('proposed', [row('waiting', { needs: 'plan' })]);
    await agent.choose('a');
    await agent.sees(THINKING);
    await stage.moment('approved', [row('active', { doing: 'thinking' })]);
  },

  // While a model reviews a call, the log has an open request, as it does while a person is asked.
  async 'auto-review'(stage) {
    const agent = await start(stage, 'Solve the puzzle', [bash(HARD_TO_JUDGE)], {
      args: ['--permission-mode', 'auto'],
    });
    await agent.sees(/Run a command… [2-9][^]*│ ❯/);
    await stage.moment('reviewing', [row('active')]);
    await agent.sees(asksToRun(HARD_TO_JUDGE));
    await stage.moment('passed-on', [row('waiting', { needs: HARD_TO_JUDGE })]);
  },

  async batch(stage) {
    const agent = await start(stage, 'Ship the release', [[bash('sh lint.sh'), bash('sh deploy.sh')], hang]);
    await agent.sees(asksToRun('sh lint.sh'));
    await stage.moment('first', [row('waiting', { needs: 'sh lint.sh' })]);
    await agent.approve();
    await agent.sees(asksToRun('sh deploy.sh'));
    await stage.moment('second', [row('waiting', { needs: 'sh deploy.sh' })]);
    await agent.approve();
    await agent.sees(THINKING);
    await stage.moment('both-over', [row('active', { doing: 'thinking' })]);
  },

  async 'trust-prompt'(stage) {
    stage.write('shop/.mcp.json', '{"mcpServers":{"till":{"command":"true"}}}');
    stage.keep('.grok/sessions');
    const pane = stage.open(['grok'], { cwd, env: { XAI_API_KEY: 'rig-dummy' } });
    await pane.sees(/Do you trust the contents of this directory/);
    await stage.moment('asked', [row('waiting', { needs: 'trust' })]);
  },

  // A turn's usage includes its subagent's, /new leaves the old log open, and a fork copies the record of the subagent.
  async fork(stage) {
    stage.write('shop/cart.js', '// a line\n');
    const first = {
      last_user: 'Review the cart',
      last_agent: 'The cart is fine.',
      subagents: 1,
      hotspots: { [`${cwd}/cart.js`]: 1 },
    };
    const child = delegate('Check the links', [say('No dead links.')], { background: false });
    const agent = await start(stage, first.last_user, [child, read('cart.js'), say(first.last_agent)], {
      args: ['--always-approve'],
    });
    await agent.finishes(first.last_agent);
    const [{ session_id: id }] = JSON.parse((await stage.shell('cat ~/.grok/active_sessions.json')).stdout);
    await agent.say('/new');
    await agent.sees(/^(?![^]*The cart is fine)[^]*│ ❯/);
    await stage.moment('new-session', [row('done', first), row('idle', { last_agent: null })]);
    await agent.quit();
    const fork = await grok(stage, { cwd, args: ['--resume', id, '--fork-session'], replies: [say('So is the tax.')] });
    await fork.sees(/The cart is fine/);
    await fork.say('And the tax');
    await fork.finishes('So is the tax.');
    await stage.moment('forked', [
      row('done', first),
      row('idle', { last_user: 'And the tax', subagents: 0, hotspots: {} }),
    ]);
  },
};
