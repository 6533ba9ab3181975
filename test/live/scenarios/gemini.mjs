// What is true of Gemini CLI sessions, each truth read first from the agent's own screen.
import { ask, bash, delegate, edit, fail, gemini, hang, plan, read, report, say, think } from '../drivers/gemini.mjs';

const cwd = '/home/dev/shop';
const row = (state, more) => ({
  vendor: 'gemini',
  state,
  cwd,
  ...(state !== 'waiting' && state !== 'error' && { needs: null }),
  ...more,
});
const WORKING = /esc to cancel, \d/;
const asksToRun = (command) => new RegExp(`\\? +Shell +${command}[^]*Allow execution`);
const runs = (command) => new RegExp(`[⊶⊷] +Shell ${command}[^]*esc to cancel, \\d`);

/** Writes a silent script that runs until the returned function is called. */
function slowScript(stage, name) {
  stage.write(`shop/${name}`, `until [ -e ${name}.over ]; do sleep 0.5; done\n`);
  return () => stage.write(`shop/${name}.over`, '');
}

/** Starts an agent and sends its first prompt. */
async function start(stage, prompt, replies, more) {
  const agent = await gemini(stage, { cwd, replies, ...more });
  await agent.say(prompt);
  return agent;
}

export default {
  async 'plain-turn'(stage) {
    const last = { last_user: 'Explain the checkout flow', last_agent: 'It has three steps.' };
    const agent = await gemini(stage, {
      cwd,
      replies: [[think('Weighing it', 'A short answer will do.'), say(last.last_agent)]],
    });
    await stage.moment('opened', [row('idle')]);
    await agent.say(last.last_user);
    await agent.finishes(last.last_agent);
    await stage.moment('idle', [row('idle', last)]);
    await agent.quit();
    await stage.moment('quit', [row('done', last)]);
  },

  async todos(stage) {
    const todos = (...statuses) =>
      ['Design the table', 'Write the endpoint', 'Document it'].map((text, at) => ({ text, status: statuses[at] }));
    const [early, late] = [
      todos('completed', 'in_progress', 'pending'),
      todos('completed', 'completed', 'in_progress'),
    ];
    const replies = [plan(early), say('The table is designed.'), plan(late), hang];
    const agent = await start(stage, 'Add gift cards to the shop', replies, {
      model: 'gemini-2.5-pro',
      args: ['--yolo'],
    });
    await agent.finishes('The table is designed.');
    agent.press('C-t');
    await agent.sees(/✓ Design the table[^]*» Write the endpoint[^]*☐ Document it/);
    await stage.moment('idle', [row('idle', { todos: early })]);
    await agent.say('Carry on');
    await agent.sees(/✓ Write the endpoint[^]*» Document it[^]*esc to cancel/);
    await stage.moment('working', [row('active', { todos: late })]);
  },

  async reads(stage) {
    const [cart, tax] = [`${cwd}/cart.js`, `${cwd}/tax.js`];
    for (const name of ['cart.js', 'tax.js']) stage.write(`shop/${name}`, '// a line\n'.repeat(12));
    const replies = [
      [read('cart.js'), read(tax)],
      read(cart, { start_line: 3, end_line: 5 }),
      read('./cart.js'),
      say('The cart looks right.'),
      bash('cat tax.js'),
      say('So does the tax.'),
    ];
    const agent = await start(stage, 'Review the cart code', replies, { args: ['--yolo'] });
    await agent.finishes('The cart looks right.');
    await agent.sees(/(✓ +ReadFile[^]*){4}/);
    await stage.moment('read-tool', [row('idle', { hotspots: { [cart]: 3, [tax]: 1 } })]);
    await agent.say('Check the tax again');
    await agent.finishes('So does the tax.');
    await stage.moment('cat', [row('idle', { hotspots: { [cart]: 3, [tax]: 2 } })]);
  },

  // The files are the same at `pending` and `approved`.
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

  async 'edit-denied'(stage) {
    stage.write('shop/prices.toml', 'vat = 19\n');
    const last_user = 'Raise the VAT rate';
    const agent = await start(stage, last_user, [read('prices.toml'), edit('prices.toml', '19', '21')]);
    await agent.sees(/prices\.toml[^]*Apply this change\?/);
    await stage.moment('pending', [row('waiting', { last_user, needs: 'prices.toml' })]);
    await agent.choose('Escape');
    await agent.finishes('Request cancelled.');
    await stage.moment('denied', [row('idle', { last_user })]);
  },

  // The last record after the interrupt is a tool result, as it is while the model thinks.
  async 'allowed-command'(stage) {
    slowScript(stage, 'build.sh');
    const last_user = 'Build the release';
    const agent = await start(stage, last_user, [bash('sh build.sh')], { args: ['--yolo'] });
    await agent.sees(runs('sh build.sh'));
    await stage.moment('running', [row('active', { doing: 'sh build.sh' })]);
    agent.press('Escape');
    await agent.finishes('Request cancelled.');
    await stage.moment('interrupted', [row('idle', { last_user })]);
  },

  async question(stage) {
    const last_user = 'Set up the storage layer';
    const agent = await start(stage, last_user, [ask('Which database?', 'Postgres', 'SQLite'), hang]);
    await agent.sees(/Which database\?[^]*Enter to select/);
    await stage.moment('asked', [row('waiting', { last_user, needs: 'Which database?' })]);
    await agent.choose('Enter');
    await agent.sees(/→ Postgres[^]*esc to cancel, \d/);
    await stage.moment('answered', [row('active', { last_user })]);
  },

  async 'slow-model'(stage) {
    const last_user = 'Think hard about caching';
    const agent = await start(stage, last_user, [hang]);
    await agent.sees(WORKING);
    await stage.moment('silent', [row('active', { last_user })]);
    await agent.choose('Escape');
    await agent.finishes('Request cancelled.');
    await stage.moment('interrupted', [row('idle', { last_user })]);
  },

  // A failed turn's prompt is withdrawn from the transcript by a later record, but stays on the screen.
  async 'api-error'(stage) {
    const agent = await start(stage, 'Summarise the orders', [
      fail(400, 'INVALID_ARGUMENT', 'Unknown parameter'),
      say('Twelve orders.'),
    ]);
    await agent.finishes('API Error');
    await stage.moment('failed', [row('error', { last_user: 'Summarise the orders' })]);
    await agent.say('Try again');
    await agent.finishes('Twelve orders.');
    await stage.moment('recovered', [row('idle', { last_user: 'Try again', last_agent: 'Twelve orders.' })]);
  },

  // The dialog shows only in the pane's text: the files and the pane's title look like a slow model.
  async 'usage-limit'(stage) {
    const last_user = 'Summarise the refunds';
    const daily = {
      '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
      violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
    };
    const agent = await start(stage, last_user, [fail(429, 'RESOURCE_EXHAUSTED', 'Daily quota exceeded', [daily])]);
    await agent.sees(/Usage limit reached[^]*2\. Stop/);
    await stage.moment('dialog', [{ vendor: 'gemini', state: ['waiting', 'error'], cwd, last_user }]);
    await agent.choose('2');
    await agent.finishes('exhausted your daily quota');
    await stage.moment('stopped', [row('error', { last_user })]);
  },

  // The dead agent's pane keeps both its dialog and its title.
  async 'killed-waiting'(stage) {
    const last_user = 'Publish the package';
    const agent = await start(stage, last_user, [bash('sh publish.sh')]);
    await agent.sees(asksToRun('sh publish.sh'));
    await agent.kill();
    await stage.moment('killed', [row('done', { last_user })]);
    const again = await gemini(stage, { cwd, args: ['--resume', 'latest'] });
    await again.finishes(last_user);
    await stage.moment('continued', [row('idle', { last_user })]);
  },

  async resume(stage) {
    const first = await start(stage, 'Name the new product', [say('Call it Pebble.')]);
    await first.finishes('Call it Pebble.');
    await first.quit();
    const session = first.screen().match(/--resume (\S+)/)[1];
    const second = await gemini(stage, { cwd, args: ['--resume', session], replies: [bash('sh rename.sh')] });
    await second.finishes('Call it Pebble.');
    await stage.moment('reopened', [row('idle', { last_user: 'Name the new product', last_agent: 'Call it Pebble.' })]);
    await second.say('Rename it everywhere');
    await second.sees(asksToRun('sh rename.sh'));
    await stage.moment('pending', [row('waiting', { last_user: 'Rename it everywhere', needs: 'sh rename.sh' })]);
  },

  // /clear ends one session and starts another in the same process.
  async clear(stage) {
    const agent = await start(stage, 'Describe the old logo', [say('A blue fish.'), bash('sh draw.sh')]);
    await agent.finishes('A blue fish.');
    await agent.say('/clear');
    await agent.sees(/^(?![^]*A blue fish)[^]*Type your message/);
    await agent.say('Draw a new logo');
    await agent.sees(asksToRun('sh draw.sh'));
    const old = row('done', { last_user: 'Describe the old logo' });
    await stage.moment('pending', [old, row('waiting', { last_user: 'Draw a new logo', needs: 'sh draw.sh' })]);
  },

  async print(stage) {
    const end = slowScript(stage, 'count.sh');
    const last_user = 'Count the products';
    const agent = await gemini(stage, {
      cwd,
      args: ['-p', last_user, '--yolo'],
      replies: [bash('sh count.sh'), say('There are 42.')],
    });
    // It draws nothing while it works, so the running command is the evidence.
    await stage.shell("until pgrep -xf 'sh count.sh'; do sleep 0.1; done", 120_000);
    await stage.moment('running', [row('active', { last_user, doing: 'sh count.sh' })]);
    end();
    await agent.sees(/There are 42\.[^]*\[exited 0\]/);
    await stage.moment('exited', [row('done', { last_user, last_agent: 'There are 42.' })]);
  },

  async subagent(stage) {
    const end = slowScript(stage, 'crawl.sh');
    const last_user = 'Have someone look for dead links';
    const replies = [
      delegate('Crawl the docs'),
      bash('sh crawl.sh'),
      report('No dead links.'),
      say('The links are fine.'),
    ];
    const agent = await start(stage, last_user, replies);
    await agent.sees(asksToRun('sh crawl.sh'));
    await stage.moment('child-pending', [row('waiting', { last_user, subagents: 1, needs: 'sh crawl.sh' })]);
    await agent.choose('Enter');
    await agent.sees(runs('sh crawl.sh'));
    await stage.moment('child-running', [row('active', { last_user, subagents: 1 })]);
    end();
    await agent.finishes('The links are fine.');
    await stage.moment('child-finished', [row('idle', { last_user, last_agent: 'The links are fine.' })]);
  },

  // No file names a pid; the order of starting does.
  async 'two-in-one-folder'(stage) {
    slowScript(stage, 'build.sh');
    const builder = await start(stage, 'Build the release', [bash('sh build.sh')], { args: ['--yolo'] });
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

  // The transcript is the same throughout, and after 30 quiet seconds the title asks for action although nothing does.
  async batch(stage) {
    stage.write('shop/prices.toml', 'vat = 19\n');
    stage.write('shop/deploy.sh', 'echo started; sleep 600\n');
    const agent = await start(stage, 'Ship the new rate', [
      [bash('sh lint.sh'), edit('prices.toml', '19', '21'), bash('sh deploy.sh')],
    ]);
    await agent.sees(asksToRun('sh lint.sh'));
    await stage.moment('first', [row('waiting', { needs: 'sh lint.sh' })]);
    await agent.choose('Enter');
    await agent.sees(/Apply this change\?/);
    await stage.moment('second', [row('waiting', { needs: 'prices.toml' })]);
    await agent.choose('Enter');
    await agent.sees(asksToRun('sh deploy.sh'));
    await stage.moment('third', [row('waiting', { needs: 'sh deploy.sh' })]);
    await agent.choose('Enter');
    await stage.shell(`until tmux display -pt ${agent.id} '#{pane_title}' | grep -q Working; do sleep 0.1; done`);
    await stage.shell(`until tmux display -pt ${agent.id} '#{pane_title}' | grep -q Action; do sleep 0.5; done`);
    await agent.sees(/[⊶⊷] +Shell sh deploy\.sh/);
    await stage.moment('quiet-command', [row('active', { doing: 'sh deploy.sh' })]);
  },

  // Both dialogs leave the title at "Ready", and the first restarts the worker.
  async 'first-run'(stage) {
    stage.keep('.gemini/tmp', '.gemini/trustedFolders.json');
    const pane = stage.open(['gemini'], { cwd });
    await pane.sees(/Do you trust the files in this folder/, 120);
    await stage.moment('trust', [row('waiting', { needs: 'trust' })]);
    pane.press('Enter');
    await pane.sees(/How would you like to authenticate/, 120);
    await stage.moment('login', [row('waiting', { needs: 'sign in' })]);
  },

  // The newest session belongs to the older process.
  async 'clear-beside-another'(stage) {
    const older = await start(stage, 'Describe the old logo', [say('A blue fish.'), bash('sh draw.sh')]);
    await older.finishes('A blue fish.');
    const newer = await start(stage, 'Name the new product', [say('Call it Pebble.')]);
    await newer.finishes('Call it Pebble.');
    await older.say('/clear');
    await older.sees(/^(?![^]*A blue fish)[^]*Type your message/);
    await older.say('Draw a new logo');
    await older.sees(asksToRun('sh draw.sh'));
    await stage.moment('pending', [
      row('done', { last_user: 'Describe the old logo' }),
      row('idle', { last_user: 'Name the new product' }),
      row('waiting', { last_user: 'Draw a new logo', needs: 'sh draw.sh' }),
    ]);
  },

  // Compressing writes a summary and the newest messages again, as if they had been typed.
  async compress(stage) {
    const catalogue = Array.from({ length: 700 }, (_, at) => ((at * 7919) % 10_007).toString(36)).join(' ');
    const agent = await start(stage, 'List the product codes', [
      say(`${catalogue} That is all.`),
      say('There are 700.'),
    ]);
    await agent.finishes('That is all.');
    await agent.say('Count them');
    await agent.finishes('There are 700.');
    await agent.say('/compress');
    await agent.finishes('compressed from');
    await stage.moment('compressed', [row('idle', { last_user: 'Count them', last_agent: 'There are 700.' })]);
  },
};
