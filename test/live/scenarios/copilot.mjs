// What is true of Copilot CLI sessions, each truth read first from the agent's own screen.
import { ask, bash, copilot, delegate, fail, hang, say, sql, tool, view } from '../drivers/copilot.mjs';
import { cwd, row as claudeRow, slowScript } from './claude.mjs';

const row = (state, more) => ({ ...claudeRow(state, more), vendor: 'copilot' });
const asksToRun = (command) => new RegExp(`${command}[^]*Do you want to run this command`);
const runs = (command) => new RegExp(`${command}[^]*❯[^]*esc (interrupt|edit prompt|stop)`);

/** Starts an agent and sends its first prompt. */
async function start(stage, prompt, replies, more) {
  const agent = await copilot(stage, { cwd, replies, ...more });
  await agent.say(prompt);
  return agent;
}

export default {
  async 'plain-turn'(stage) {
    const last = { last_user: 'Explain the checkout flow', last_agent: 'It has three steps.' };
    const agent = await copilot(stage, { cwd, replies: [say(last.last_agent), say('Two of them are forms.')] });
    await stage.moment('opened', [row('idle')]);
    await agent.say(last.last_user);
    await agent.finishes(last.last_agent);
    await stage.moment('idle', [row('idle', last)]);
    await agent.quit();
    await stage.moment('quit', [row('done', last)]);
    const again = await copilot(stage, { cwd, args: ['--continue'], replies: [say('Two are forms.')] });
    await again.finishes(last.last_agent);
    await stage.moment('continued', [row('idle', last)]);
    await again.say('Which are forms?');
    await again.finishes('Two are forms.');
    await again.quit();
    await stage.moment('quit-again', [row('done', { last_user: 'Which are forms?' })]);
  },

  async 'trust-prompt'(stage) {
    const agent = await copilot(stage, { cwd, trusted: false });
    await stage.moment('asked', [row('waiting', { needs: 'trust' })]);
    await agent.choose('Enter');
    await agent.finishes('shop');
    await stage.moment('trusted', [row('idle')]);
  },

  async 'approval-given'(stage) {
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

  async 'approval-refused'(stage) {
    const last_user = 'Publish the package';
    const agent = await start(stage, last_user, [bash('sh publish.sh'), bash('sh release.sh'), say('Left alone.')]);
    await agent.sees(asksToRun('sh publish.sh'));
    await agent.choose('Escape');
    await agent.finishes('sh publish.sh');
    await stage.moment('refused', [row('idle', { last_user })]);
    await agent.say('Release it instead');
    await agent.sees(asksToRun('sh release.sh'));
    await agent.choose('Down');
    await agent.say('Not today');
    await agent.finishes('Left alone.');
    await stage.moment('refused-with-a-reason', [row('idle', { last_agent: 'Left alone.' })]);
  },

  async 'allowed-command'(stage) {
    slowScript(stage, 'build.sh');
    const last_user = 'Build the release';
    const agent = await start(stage, last_user, [bash('sh build.sh')], { args: ['--allow-all-tools'] });
    await agent.sees(runs('sh build.sh'));
    await stage.moment('running', [row('active', { doing: 'sh build.sh' })]);
    await agent.choose('C-c');
    await agent.finishes('sh build.sh');
    await stage.moment('interrupted', [row('idle', { last_user })]);
  },

  async 'polled-command'(stage) {
    const end = slowScript(stage, 'build.sh');
    const replies = [
      bash('sh build.sh', { initial_wait: 1, shellId: 'build', mode: 'async' }),
      tool('read_bash', { shellId: 'build', delay: 60 }),
      say('Built.'),
      say('Noted.'),
    ];
    const agent = await start(stage, 'Build the release', replies, { args: ['--allow-all-tools'] });
    await agent.sees(runs('Read shell'));
    await stage.moment('polling', [row('active', { doing: 'sh build.sh' })]);
    end();
    await agent.finishes('Built.');
    await stage.moment('finished', [row('idle', { last_user: 'Build the release' })]);
  },

  async 'slow-model'(stage) {
    const last_user = 'Think hard about caching';
    const agent = await start(stage, last_user, [hang]);
    await agent.sees(runs(last_user));
    await stage.moment('silent', [row('active', { last_user })]);
    // It takes two presses close together, and a busy machine can read them as one.
    for (let tries = 0; tries < 5 && runs(last_user).test(agent.screen()); tries++) {
      await agent.choose('Escape');
      await stage.sleep(200);
      agent.press('Escape');
      await stage.sleep(3000);
    }
    await agent.sees(/─\n❯\sThink hard about caching/);
    await stage.moment('taken-back', [row('idle')]);
  },

  async question(stage) {
    const agent = await start(stage, 'Set up the storage layer', [ask('Which database?', 'Postgres', 'SQLite'), hang]);
    await agent.sees(/Which database\?[^]*SQLite/);
    await stage.moment('asked', [row('waiting', { needs: 'Which database?' })]);
    await agent.choose('Enter');
    await agent.sees(runs('Postgres'));
    await stage.moment('answered', [row('active')]);
  },

  async 'plan-approval'(stage) {
    const replies = [tool('exit_plan_mode', { summary: 'Add a refunds table.' })];
    const agent = await start(stage, 'Plan the refunds feature', replies, { args: ['--plan'] });
    await agent.sees(/Add a refunds table[^]*❯ 1\./);
    await stage.moment('proposed', [row('waiting', { last_user: 'Plan the refunds feature' })]);
  },

  async 'edit-permission'(stage) {
    stage.write('shop/prices.toml', 'vat = 19\n'.padEnd(60, '#\n'));
    const path = `${cwd}/prices.toml`;
    const replies = [
      [view(path), view(path, { view_range: [2, 5] })],
      tool('edit', { path, old_str: '19', new_str: '21' }),
    ];
    const agent = await start(stage, 'Raise the VAT rate', replies);
    await agent.sees(/Do you want to (edit|update)/);
    await stage.moment('pending', [row('waiting', { needs: 'prices.toml', hotspots: { [path]: 2 } })]);
  },

  async todos(stage) {
    const agent = await start(stage, 'Add gift cards to the shop', [
      sql(
        "INSERT INTO todos (id, title) VALUES ('table', 'Design the table'), ('api', 'Write the shop''s endpoint'), ('x', 'Drop this')",
      ),
      sql("UPDATE todos SET status = 'done' WHERE id = 'table'; DELETE FROM todos WHERE id = 'x'"),
      sql("UPDATE todos SET status = 'in_progress' WHERE id IN ('api')"),
      say('The table is designed.'),
    ]);
    await agent.finishes('The table is designed.');
    const todos = [
      { text: 'Design the table', status: 'completed' },
      { text: "Write the shop's endpoint", status: 'in_progress' },
    ];
    await stage.moment('idle', [row('idle', { todos })]);
  },

  async 'api-error'(stage) {
    const agent = await start(stage, 'Summarise the orders', [
      fail(400, 'invalid_request_error', 'The request was bad'),
      say('Twelve orders.'),
    ]);
    await agent.finishes('The request was bad');
    await stage.moment('failed', [row('error', { last_user: 'Summarise the orders', needs: 'The request was bad' })]);
    await agent.say('Try again');
    await agent.finishes('Twelve orders.');
    await stage.moment('recovered', [row('idle', { last_user: 'Try again', last_agent: 'Twelve orders.' })]);
  },

  async 'killed-waiting'(stage) {
    const last_user = 'Publish the package';
    const agent = await start(stage, last_user, [bash('sh publish.sh')]);
    await agent.sees(asksToRun('sh publish.sh'));
    await agent.kill();
    await stage.moment('killed', [row('done', { last_user })]);
    const again = await copilot(stage, { cwd, args: ['--continue'] });
    await again.finishes(last_user);
    await stage.moment('continued', [row('idle', { last_user })]);
  },

  async 'two-in-one-folder'(stage) {
    slowScript(stage, 'build.sh');
    const builder = await start(stage, 'Build the release', [bash('sh build.sh')], { args: ['--allow-all-tools'] });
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

  async subagent(stage) {
    const end = slowScript(stage, 'crawl.sh');
    const last_user = 'Have someone look for dead links';
    const child = delegate('Crawl the docs', [bash('sh crawl.sh'), say('No dead links.')], 'background');
    const agent = await start(stage, last_user, [child, say('It is under way.'), say('The links are fine.')]);
    await agent.sees(asksToRun('sh crawl.sh'));
    await stage.moment('child-pending', [row('waiting', { last_user, subagents: 1, needs: 'sh crawl.sh' })]);
    await agent.choose('Enter');
    await stage.shell("until pgrep -xf 'sh crawl.sh'; do sleep 0.1; done");
    await stage.moment('child-running', [row('active', { last_user, subagents: 1, last_agent: 'It is under way.' })]);
    end();
    await agent.finishes('The links are fine.');
    await stage.moment('child-finished', [row('idle', { last_user, subagents: 1, last_agent: 'The links are fine.' })]);
  },

  async fork(stage) {
    stage.write('shop/cart.js', '// a line\n');
    const cart = `${cwd}/cart.js`;
    const agent = await start(stage, 'Review the cart', [view(cart), say('The total is off.'), say('Rounded.')]);
    await agent.finishes('The total is off.');
    await agent.say('/fork');
    await agent.sees(/Forked from[^]*Servers reloaded/);
    await agent.say('Round it instead');
    await agent.finishes('Rounded.');
    const parent = row(['idle', 'done'], { last_user: 'Review the cart', hotspots: { [cart]: 1 } });
    await stage.moment('forked', [parent, row('idle', { last_user: 'Round it instead', hotspots: {} })]);
  },

  async clear(stage) {
    const agent = await start(stage, 'Describe the old logo', [say('A blue fish.'), bash('sh draw.sh')]);
    await agent.finishes('A blue fish.');
    await agent.say('/clear');
    await agent.sees(/^(?![^]*A blue fish)[^]*\? help/);
    // The process keeps the old session for some seconds more.
    await stage.shell('until grep -q session.shutdown ~/.copilot/session-state/*/events.jsonl; do sleep 0.2; done');
    const old = row('done', { last_user: 'Describe the old logo' });
    await stage.moment('cleared', [old, row('idle')]);
    await agent.say('Draw a new logo');
    await agent.sees(asksToRun('sh draw.sh'));
    await stage.moment('pending', [old, row('waiting', { last_user: 'Draw a new logo', needs: 'sh draw.sh' })]);
  },

  async print(stage) {
    const end = slowScript(stage, 'count.sh');
    const last_user = 'Count the products';
    const replies = [bash('sh count.sh'), say('There are 42.')];
    const agent = await copilot(stage, { cwd, args: ['-p', last_user, '--allow-all-tools'], replies });
    await stage.shell("until pgrep -xf 'sh count.sh'; do sleep 0.1; done");
    await stage.moment('running', [row('active', { last_user, doing: 'sh count.sh' })]);
    end();
    await agent.sees(/There are 42\.[^]*\[exited 0\]/);
    await stage.moment('exited', [row('done', { last_user, last_agent: 'There are 42.' })]);
  },
};
