// Claude Code where a monitor is likeliest to go wrong.
import { cwd, slowScript } from '../driver.mjs';
import { bash, delegate, driver, edit, hang, INTERRUPTED, mark, read, say, task, tool } from '../drivers/claude.mjs';

export const agents = ['claude', 'older-claude'];

const { launch, start, row } = driver;
const { asksToRun, runs } = driver.screen;
const FOREGROUND = { env: { CLAUDE_CODE_FORK_SUBAGENT: '0' } };

export default {
  async 'outside-tmux'(stage) {
    slowScript(stage, 'migrate.sh');
    const agent = await start(stage, 'Migrate the database', [bash('sh migrate.sh')], { outside: true });
    await agent.sees(asksToRun('sh migrate.sh'));
    await stage.moment('pending', [row('waiting', { needs: 'sh migrate.sh' })]);
    await agent.choose('Enter');
    await agent.sees(runs('sh migrate.sh'));
    await stage.moment('approved', [row('active', { doing: 'sh migrate.sh' })]);
    agent.press('Escape');
    await agent.sees(INTERRUPTED);
    await stage.moment('interrupted', [row('idle')]);
  },

  // The first call is read-only, so nothing on disk says that it runs.
  async 'second-call-asks'(stage) {
    stage.write('shop/server.log', '');
    stage.write('notes/keys.txt', 'none\n');
    const calls = [bash("tail -f server.log | grep 'not found'"), read('/home/dev/notes/keys.txt')];
    const agent = await start(stage, 'Watch the log and read my notes', [calls]);
    await agent.sees(asksToRun('keys.txt'));
    await stage.moment('pending', [row('waiting', { needs: 'keys.txt' })]);
    await agent.choose('Enter');
    await agent.sees(runs('server.log'));
    await stage.moment('approved', [row('active', { doing: 'tail -f server.log' })]);
  },

  async 'command-before-edit'(stage) {
    stage.write('shop/prices.toml', 'vat = 19\n');
    stage.write('shop/backup.sh', 'true\n');
    const file = `${cwd}/prices.toml`;
    const agent = await start(stage, 'Raise the VAT rate', [
      read(file),
      [bash('sh backup.sh'), edit(file, '19', '21')],
    ]);
    await agent.sees(asksToRun('sh backup.sh'));
    await stage.moment('first', [row('waiting', { needs: 'sh backup.sh' })]);
    await agent.choose('Enter');
    await agent.sees(/Do you want to make this edit to prices\.toml/);
    await stage.moment('second', [row('waiting', { needs: 'prices.toml' })]);
  },

  async 'two-subagents'(stage) {
    for (const name of ['audit.sh', 'crawl.sh']) slowScript(stage, name);
    const children = [
      delegate('Audit the dependencies', [bash('sh audit.sh')]),
      delegate('Crawl the docs', [bash('sh crawl.sh')]),
    ];
    const agent = await start(stage, 'Check the packages and the links', [children, say('Both are under way.')]);
    await agent.sees(asksToRun('sh (audit|crawl).sh'));
    const [first, second] = asksToRun('sh audit.sh').test(agent.screen()) ? ['audit', 'crawl'] : ['crawl', 'audit'];
    await stage.moment('first-asks', [row('waiting', { subagents: 2, needs: `sh ${first}.sh` })]);
    await agent.choose('Enter');
    await agent.sees(asksToRun(`sh ${second}.sh`));
    await stage.moment('second-asks', [row('waiting', { subagents: 2, needs: `sh ${second}.sh` })]);
    await agent.choose('Enter');
    await agent.sees(/Waiting for 2 background agents[^]*mode on/);
    await stage.moment('both-run', [row('active', { subagents: 2 })]);
  },

  async 'nested-subagent'(stage) {
    const inner = delegate('Count the licences', [bash('sh count.sh')], { run_in_background: false });
    const outer = delegate('Audit the dependencies', [inner], { run_in_background: false });
    const agent = await start(stage, 'Have someone check our packages', [outer], FOREGROUND);
    await agent.sees(asksToRun('sh count.sh'));
    await stage.moment('grandchild-asks', [row('waiting', { subagents: 1, needs: 'sh count.sh' })]);
    await agent.kill();
    await stage.moment('killed', [row('done', { subagents: 1 })]);
  },

  async 'subagent-interrupted'(stage) {
    const child = delegate('Audit the dependencies', [hang], { run_in_background: false });
    const agent = await start(stage, 'Have someone check our packages', [child], FOREGROUND);
    await agent.sees(runs('Audit the dependencies'));
    await agent.choose('Escape');
    await agent.sees(INTERRUPTED);
    await stage.moment('interrupted', [row('idle', { subagents: 1 })]);
  },

  async 'trust-prompt'(stage) {
    const agent = await launch(stage, { trusted: false, ready: /trust this folder/ });
    await stage.moment('asked', [row('waiting', { needs: 'trust' })]);
    if (/❯ (\d\. )?No/.test(agent.screen())) await agent.choose('Down');
    await agent.choose('Enter');
    await agent.sees(/mode on/);
    await stage.moment('trusted', [row('idle')]);
  },

  async 'trust-prompt-outside-tmux'(stage) {
    await launch(stage, { trusted: false, outside: true, ready: /trust this folder/ });
    await stage.sleep(5000);
    await stage.moment('asked', [row('waiting')]);
  },

  async 'another-home'(stage) {
    const elsewhere = await start(stage, 'Publish the package', [bash('sh publish.sh')], { configDir: 'work-claude' });
    await elsewhere.sees(asksToRun('sh publish.sh'));
    const here = await start(stage, 'Name the new product', [say('Call it Pebble.')]);
    await here.finishes('Call it Pebble.');
    await stage.moment('both-open', [row('idle', { last_user: 'Name the new product' })]);
  },

  async 'no-agents'(stage) {
    stage.write('shop/claude', 'notes\n');
    stage.open(['tail', '-f', 'claude'], { cwd });
    stage.open(['claude', 'mcp', 'serve'], { cwd });
    await stage.sleep(2000);
    await stage.moment('running', []);
  },

  async 'fork-with-reads'(stage) {
    stage.write('shop/cart.js', '// a line\n');
    const cart = `${cwd}/cart.js`;
    const first = await start(stage, 'Review the cart', [
      read(cart),
      task('Fix the total'),
      say('The total is off.'),
      say('By a cent.'),
    ]);
    await first.finishes('The total is off.');
    await first.say('By how much?');
    await first.finishes('By a cent.');
    await first.quit();
    const parent = row('done', { last_user: 'By how much?', hotspots: { [cart]: 1 } });
    const second = await start(stage, 'Round it instead', [say('Rounded.')], {
      args: ['--continue', '--fork-session'],
    });
    await second.finishes('Rounded.');
    await second.quit();
    await stage.moment('forked', [parent, row('done', { last_user: 'Round it instead', hotspots: {} })]);
  },

  async branch(stage) {
    stage.write('shop/cart.js', '// a line\n');
    const cart = `${cwd}/cart.js`;
    const agent = await start(stage, 'Review the cart', [
      read(cart),
      say('The total is off.'),
      read(cart),
      say('Rounded.'),
    ]);
    await agent.finishes('The total is off.');
    await agent.say('/branch');
    await agent.sees(/Branched/);
    await agent.say('Round it instead');
    await agent.finishes('Rounded.');
    const hotspots = { [cart]: 1 };
    await stage.moment('branched', [
      row('done', { last_user: 'Review the cart', hotspots }),
      row('idle', { last_user: 'Round it instead', hotspots }),
    ]);
  },

  async 'custom-command'(stage) {
    stage.write('shop/.claude/commands/ship.md', 'Release version $ARGUMENTS.\n');
    const agent = await start(stage, '/ship 2.0', [say('Shipped.')]);
    await agent.finishes('Shipped.');
    await stage.moment('idle', [row('idle', { last_user: '/ship 2.0' })]);
  },

  async 'tasks-all-done'(stage) {
    const agent = await start(stage, 'Add gift cards', [
      task('Design the table'),
      say('Listed.'),
      mark(1, 'completed'),
      say('Added.'),
      task('Write the docs'),
      tool('TaskUpdate', { taskId: '2', subject: 'Write the manual' }),
      say('Planned.'),
    ]);
    // Claude Code clears a finished list some seconds later, but only one that its screen has shown unfinished.
    await agent.finishes('Listed.');
    await agent.sees(/◻ Design the table/);
    await agent.say('Go on');
    await agent.finishes('Added.');
    await stage.shell('while ls ~/.claude/tasks/*/1.json; do sleep 0.2; done');
    await stage.moment('cleared', [row('idle', { todos: [{ text: 'Design the table', status: 'completed' }] })]);
    await agent.say('Now document them');
    await agent.finishes('Planned.');
    await agent.sees(/◻ Write the manual/);
    await stage.moment('new-list', [row('idle', { todos: [{ text: 'Write the manual', status: 'pending' }] })]);
  },

  async 'older-version'(stage) {
    const end = slowScript(stage, 'migrate.sh');
    const last_user = 'Migrate the database';
    const agent = await launch(stage, { older: true });
    await stage.moment('opened', [row('idle')]);
    await agent.prompt(last_user, [bash('sh migrate.sh'), say('Migrated.'), hang]);
    await agent.sees(asksToRun('sh migrate.sh'));
    await stage.moment('pending', [row('waiting', { last_user, needs: 'sh migrate.sh' })]);
    await agent.choose('Enter');
    await agent.sees(runs('sh migrate.sh'));
    await stage.moment('approved', [row('active', { doing: 'sh migrate.sh' })]);
    end();
    await agent.sees(/Migrated\.[^]*for shortcuts/);
    await stage.moment('finished', [row('idle', { last_agent: 'Migrated.' })]);
    await agent.say('Think hard about caching');
    await agent.sees(runs('caching'));
    await stage.moment('thinking', [row('active')]);
    await agent.choose('Escape');
    await agent.sees(/^(?![^]*esc to interrupt)/);
    await stage.moment('taken-back', [row('idle')]);
    await agent.kill();
    await stage.moment('killed', [row('done')]);
  },

  async 'older-fork'(stage) {
    stage.write('shop/cart.js', '// a line\n');
    const cart = `${cwd}/cart.js`;
    const first = await start(stage, 'Review the cart', [read(cart), say('The total is off.'), say('By a cent.')], {
      older: true,
    });
    await first.sees(/The total is off\.[^]*for shortcuts/);
    await first.say('By how much?');
    await first.sees(/By a cent\.[^]*for shortcuts/);
    await first.quit();
    const options = { older: true, args: ['--continue', '--fork-session'] };
    const second = await start(stage, 'Round it instead', [read(cart), say('Rounded.')], options);
    await second.sees(/Rounded\.[^]*for shortcuts/);
    const hotspots = { [cart]: 1 };
    await stage.moment('forked', [
      row('done', { last_user: 'By how much?', hotspots }),
      row('idle', { last_user: 'Round it instead', hotspots }),
    ]);
  },
};
