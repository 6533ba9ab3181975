// What is true of Copilot CLI sessions, each truth read first from the agent's own screen.
import { cwd, slowScript } from '../driver.mjs';
import { bash, driver, say, sql, tool, view } from '../drivers/copilot.mjs';
import { stories } from '../stories.mjs';

const { launch, start, row } = driver;
const { asksToRun, runs } = driver.screen;

async function continueAndQuit(stage, earlier) {
  const last = { last_user: 'Explain the checkout flow', last_agent: 'It has three steps.' };
  const again = await launch(stage, { resume: earlier });
  await again.finishes(last.last_agent);
  await stage.moment('continued', [row('idle', last)]);
  await again.prompt('Which are forms?', [say('Two are forms.')]);
  await again.finishes('Two are forms.');
  await again.quit();
  await stage.moment('quit-again', [row('done', { last_user: 'Which are forms?' })]);
}

async function refuseWithReason(stage, agent) {
  await agent.prompt('Release it instead', [bash('sh release.sh'), say('Left alone.')]);
  await agent.sees(asksToRun('sh release.sh'));
  await agent.choose('Down');
  await agent.say('Not today');
  await agent.finishes('Left alone.');
  await stage.moment('refused-with-a-reason', [row('idle', { last_agent: 'Left alone.' })]);
}

export default {
  ...stories(driver, {
    'plain-turn': { sequel: continueAndQuit },
    'approval-refused': { moments: { denied: { name: 'refused' } }, sequel: refuseWithReason },
    question: { moments: { asked: { last_user: undefined }, answered: { last_user: undefined } } },
    'api-error': { moments: { failed: { needs: 'The request was bad' } } },
    subagent: { moments: { 'child-running': { last_agent: 'It is under way.' }, 'child-finished': { subagents: 1 } } },
    'killed-running': false,
    resume: false,
    'outside-tmux': false,
  }),

  async 'trust-prompt'(stage) {
    const agent = await launch(stage, { trusted: false });
    await stage.moment('asked', [row('waiting', { needs: 'trust' })]);
    await agent.choose('Enter');
    await agent.finishes('shop');
    await stage.moment('trusted', [row('idle')]);
  },

  async 'polled-command'(stage) {
    const end = slowScript(stage, 'build.sh');
    const replies = [
      bash('sh build.sh', { initial_wait: 1, shellId: 'build', mode: 'async' }),
      tool('read_bash', { shellId: 'build', delay: 60 }),
      say('Built.'),
      say('Noted.'),
    ];
    const agent = await start(stage, 'Build the release', replies, { allow: true });
    await agent.sees(runs('Read shell'));
    await stage.moment('polling', [row('active', { doing: 'sh build.sh' })]);
    end();
    await agent.finishes('Built.');
    await stage.moment('finished', [row('idle', { last_user: 'Build the release' })]);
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
};
