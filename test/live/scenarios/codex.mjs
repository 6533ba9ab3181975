// What is true of Codex sessions, each truth read first from the agent's own screen.
// By default a shared daemon runs the turns, and a terminal is only a view of one of its threads.
import { cwd, slowScript } from '../driver.mjs';
import {
  ALONE,
  DIRECT,
  ESCALATED,
  INTERRUPTED,
  awaitAgents,
  cell,
  delegate,
  diff,
  driver,
  hang,
  js,
  poll,
  remark,
  run,
  say,
  shell,
  steps,
  tool,
  usageLimit,
} from '../drivers/codex.mjs';
import { stories } from '../stories.mjs';

const { launch, start, row } = driver;
const { asksToRun, runs, thinking } = driver.screen;

export default {
  ...stories(driver, {
    'plain-turn': { launch: { stock: true }, moments: { opened: false } },
    // The rollout is the same, byte for byte, before and after the approval.
    'approval-given': { name: 'command-approval', moments: { pending: { last_agent: 'Migrating now.' } } },
    'approval-refused': { name: 'approval-denied' },
    'allowed-command': { moments: { running: { last_user: 'Build the release' } } },
    todos: { name: 'plan-in-cell' },
    'killed-waiting': { launch: ALONE, moments: { continued: { name: 'resumed' } } },
    'killed-running': { launch: ALONE },
    clear: { name: 'new', moments: { cleared: { name: 'fresh' } } },
    print: { name: 'exec' },
    'two-in-one-folder': false,
    'outside-tmux': false,
  }),

  async 'no-prompt-yet'(stage) {
    await launch(stage);
    await stage.moment('opened', [row('idle')]);
  },

  async 'plan-direct'(stage) {
    const todos = [
      { text: 'Find the leak', status: 'completed' },
      { text: 'Patch the pool', status: 'in_progress' },
      { text: 'Run the soak test', status: 'pending' },
    ];
    const replies = [
      tool('update_plan', steps([{ text: 'Look around', status: 'in_progress' }])),
      tool('update_plan', steps(todos)),
      hang,
    ];
    const agent = await start(stage, 'Fix the connection leak', replies, DIRECT);
    await agent.seesUnfolded(/✔ Find the leak[^]*□ Patch the pool[^]*esc to interrupt/);
    await stage.moment('working', [row('active', { todos })]);
  },

  async reads(stage) {
    const [cart, tax] = [`${cwd}/cart.js`, `${cwd}/lib/tax.js`];
    for (const name of ['cart.js', 'lib/tax.js']) stage.write(`shop/${name}`, '// a line\n'.repeat(30));
    const agent = await start(stage, 'Review the cart code', [
      cell(shell('cat cart.js'), shell('ls lib')),
      cell(shell("sed -n '10,15p' cart.js")),
      cell(shell("nl -ba cart.js | sed -n '1,5p'"), shell('head -n 3 tax.js', { workdir: `${cwd}/lib` })),
      say('The cart looks right.'),
    ]);
    await agent.finishes('The cart looks right.');
    await agent.seesUnfolded(/head -n 3 tax\.js/);
    await stage.moment('idle', [row('idle', { hotspots: { [cart]: 3, [tax]: 1 } })]);
  },

  // A direct call and its completion record describe the same read.
  async 'reads-direct'(stage) {
    stage.write('shop/cart.js', '// a line\n'.repeat(3));
    const replies = [
      tool('exec_command', { cmd: 'cat cart.js' }),
      tool('exec_command', { cmd: `tail -n 2 ${cwd}/cart.js` }),
      say('Nothing odd.'),
    ];
    const agent = await start(stage, 'Skim the cart code', replies, DIRECT);
    await agent.finishes('Nothing odd.');
    await agent.seesUnfolded(/cat cart\.js[^]*tail -n 2/);
    await stage.moment('idle', [row('idle', { hotspots: { [`${cwd}/cart.js`]: 2 } })]);
  },

  async 'approval-without-daemon'(stage) {
    slowScript(stage, 'deploy.sh');
    const last_user = 'Deploy the shop';
    const replies = [tool('exec_command', { cmd: 'sh deploy.sh', yield_time_ms: 30_000, ...ESCALATED }), poll(300_000)];
    const agent = await start(stage, last_user, replies, { args: [...ALONE.args, ...DIRECT.args] });
    await agent.sees(asksToRun('sh deploy.sh'));
    await stage.moment('pending', [row('waiting', { last_user, needs: 'sh deploy.sh' })]);
    await agent.choose('Enter');
    await agent.sees(runs('sh deploy.sh'));
    await stage.moment('approved', [row('active', { last_user, doing: 'sh deploy.sh' })]);
  },

  async 'patch-approval'(stage) {
    stage.write('shop/prices.toml', 'vat = 19\n');
    const replies = [cell(js('apply_patch', diff('prices.toml', 'vat = 19', 'vat = 21'))), hang];
    const agent = await start(stage, 'Raise the VAT rate', replies, { config: 'sandbox_mode = "read-only"' });
    await agent.sees(/Would you like to make the following edits[^]*prices\.toml/);
    await stage.moment('pending', [row('waiting', { needs: 'prices.toml' })]);
    await agent.choose('Enter');
    await agent.sees(thinking);
    await stage.moment('applied', [row('active')]);
  },

  async 'polled-command'(stage) {
    const end = slowScript(stage, 'test.sh');
    const replies = [
      tool('exec_command', { cmd: 'sh test.sh', yield_time_ms: 250 }),
      [remark('Still going.'), poll(300_000)],
      say('All green.'),
    ];
    const agent = await start(stage, 'Run the tests', replies, DIRECT);
    await agent.sees(/Still going[^]*esc to interrupt/);
    await stage.moment('polling', [row('active', { doing: 'sh test.sh' })]);
    end();
    await agent.finishes('All green.');
    await stage.moment('finished', [row('idle', { last_agent: 'All green.' })]);
  },

  // A cell that outlasts its yield has an output already; `wait` is then the open call.
  async 'yielded-cell'(stage) {
    slowScript(stage, 'index.sh');
    const long = cell('// @exec: {"yield_time_ms": 500}', shell('sh index.sh', { yield_time_ms: 30_000 }));
    const wait = tool('wait', (request) => ({ cell_id: request.match(/cell ID (\w+)/)[1], yield_time_ms: 300_000 }));
    const agent = await start(stage, 'Rebuild the search index', [long, [remark('It takes a while.'), wait]]);
    await agent.sees(/It takes a while[^]*esc to interrupt/);
    await stage.moment('waiting-on-cell', [row('active', { doing: 'sh index.sh' })]);
  },

  // Outside plan mode the model asks and works on, so the question may show in `needs` but blocks nothing.
  async 'question-in-passing'(stage) {
    slowScript(stage, 'seed.sh');
    const question = tool('request_user_input_async', {
      questions: [{ title: 'Which currency?', options: ['Euro', 'Yen'] }],
    });
    const agent = await start(stage, 'Seed the price list', [question, run('sh seed.sh')]);
    await agent.sees(/Which currency\?/);
    await agent.sees(runs('sh seed.sh'));
    await stage.moment('working-on', [{ vendor: 'codex', state: 'active', cwd, doing: 'sh seed.sh' }]);
  },

  async 'usage-limit'(stage) {
    const agent = await start(stage, 'Summarise the refunds', [usageLimit]);
    await agent.sees(/hit your usage limit/);
    await stage.moment('limited', [row('error', { last_user: 'Summarise the refunds' })]);
  },

  // The daemon carries a turn on without its terminal; a second terminal shows afterwards what was true.
  async 'terminal-gone'(stage) {
    const end = slowScript(stage, 'build.sh');
    const last_user = 'Build and publish';
    const agent = await start(stage, last_user, [run('sh build.sh'), run('sh publish.sh', ESCALATED)]);
    await agent.sees(runs('sh build.sh'));
    await agent.quit();
    await agent.sees(/Any running work continues/);
    await stage.moment('still-running', [row('active', { last_user, doing: 'sh build.sh' })]);
    end();
    const again = await launch(stage, { args: ['resume', '--last'], ready: asksToRun('sh publish.sh') });
    await again.kill();
    await stage.moment('still-pending', [row('waiting', { last_user, needs: 'sh publish.sh' })]);
    await launch(stage, { args: ['resume', '--last'], ready: asksToRun('sh publish.sh') });
  },

  // A fork's rollout points at its parent's and copies nothing.
  async fork(stage) {
    const before = { last_user: 'Sketch the search page', last_agent: 'A box and a list.' };
    const first = await start(stage, before.last_user, [say(before.last_agent)]);
    await first.finishes(before.last_agent);
    await first.quit();
    const second = await launch(stage, { args: ['fork', '--last'] });
    await second.sees(/Thread forked from[^]*A box and a list/);
    await stage.moment('forked', [row('done', before), row('idle', before)]);
    await second.prompt('Try a grid instead', [say('A box and a grid.')]);
    await second.finishes('A box and a grid.');
    await stage.moment('diverged', [row('done', before), row('idle', { last_user: 'Try a grid instead' })]);
  },

  // Both are turns of their own, with messages that neither the user nor the agent said.
  async 'compact-and-bang'(stage) {
    const last = { last_user: 'What is the returns policy?', last_agent: 'Thirty days.' };
    const agent = await start(stage, last.last_user, [say(last.last_agent), say('Policies were discussed.')]);
    await agent.finishes(last.last_agent);
    await agent.say('/compact');
    await agent.finishes('Context compacted');
    await stage.moment('compacted', [row('idle', last)]);
    await agent.say('!echo hello');
    await agent.finishes('You ran echo hello');
    await stage.moment('bang', [row('idle', last)]);
  },

  async 'subagent-awaited'(stage) {
    const end = slowScript(stage, 'audit.sh');
    const last_user = 'Have someone check our packages';
    const child = delegate('audit', 'Audit the dependencies', [run('sh audit.sh', ESCALATED), say('No advisories.')]);
    const agent = await start(stage, last_user, [child, awaitAgents, say('The packages are fine.')]);
    await agent.sees(asksToRun('sh audit.sh'));
    await stage.moment('child-pending', [row('waiting', { last_user, subagents: 1, needs: 'sh audit.sh' })]);
    await agent.choose('Enter');
    await agent.sees(thinking);
    await stage.moment('child-running', [row('active', { last_user, subagents: 1 })]);
    end();
    await agent.finishes('The packages are fine.');
    await stage.moment('child-finished', [row('idle', { last_user, last_agent: 'The packages are fine.' })]);
  },

  // The parent's own turn is over, and its terminal still shows the child's request.
  async 'subagent-left-running'(stage) {
    const last_user = 'Have someone look for dead links';
    const child = delegate('crawl', 'Crawl the docs', [run('sh crawl.sh', ESCALATED)], { fork_turns: 'none' });
    const agent = await start(stage, last_user, [child, say('It is under way.')]);
    await agent.sees(/It is under way/);
    await agent.sees(asksToRun('sh crawl.sh'));
    await stage.moment('child-pending', [row('waiting', { last_user, subagents: 1, needs: 'sh crawl.sh' })]);
  },

  async 'two-in-one-folder'(stage) {
    const end = slowScript(stage, 'build.sh');
    const builder = await start(stage, 'Build the release', [run('sh build.sh'), say('Built.')]);
    await builder.sees(runs('sh build.sh'));
    const publisher = await start(stage, 'Publish the package', [run('sh publish.sh', ESCALATED)]);
    await publisher.sees(asksToRun('sh publish.sh'));
    const [built, published] = [{ last_user: 'Build the release' }, { last_user: 'Publish the package' }];
    await stage.moment('both-open', [
      row('active', { ...built, doing: 'sh build.sh' }),
      row('waiting', { ...published, needs: 'sh publish.sh' }),
    ]);
    end();
    await builder.finishes('Built.');
    await publisher.choose('Escape');
    await publisher.sees(INTERRUPTED);
    await publisher.quit();
    await stage.moment('newer-quit', [row('idle', built), row('done', published)]);
  },

  async 'odd-folder'(stage) {
    const odd = '/home/dev/my.shop-v2/new site 商店';
    const last_user = '请解释一下 this layout';
    stage.write('my.shop-v2/new site 商店/首页.html', '<main></main>\n');
    const agent = await start(stage, last_user, [cell(shell('cat 首页.html')), say('两栏布局')], { cwd: odd });
    await agent.finishes('两栏布局');
    await stage.moment('idle', [
      row('idle', { cwd: odd, last_user, last_agent: '两栏布局', hotspots: { [`${odd}/首页.html`]: 1 } }),
    ]);
  },
};
