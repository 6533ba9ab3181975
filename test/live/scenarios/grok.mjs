// What is true of Grok CLI sessions, each truth read first from the agent's own screen.
import { cwd, slowScript } from '../driver.mjs';
import { bash, delegate, driver, fail, hang, HARD_TO_JUDGE, mark, plan, read, say, tool } from '../drivers/grok.mjs';
import { stories } from '../stories.mjs';

const { launch, start, row } = driver;
const { asksToRun, thinking } = driver.screen;

async function hitRateLimit(stage, agent) {
  await agent.prompt('And the refunds', [fail(429, 'Too many tokens this minute')]);
  await agent.sees(/Retry failed: Too many tokens/);
  await stage.moment('limited', [row('error', { last_user: 'And the refunds' })]);
}

export default {
  ...stories(driver, {
    'approval-given': { name: 'bash-permission' },
    'slow-model': { launch: { keepsLog: true } },
    'api-error': { sequel: hitRateLimit },
    reads: { launch: { allow: false } },
    'approval-refused': false,
    'killed-running': false,
    clear: false,
    'outside-tmux': false,
  }),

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
    await agent.sees(thinking);
    agent.press('C-t');
    await agent.sees(/✓ Write the endpoint[^]*▶ Document it/);
    await stage.moment('working', [row('active', { todos: todos('completed', 'completed', 'in_progress') })]);
  },

  // Left to its defaults, Grok stops waiting after 15 seconds and later wakes itself with a prompt that nobody typed.
  async 'moved-to-background'(stage) {
    const end = slowScript(stage, 'import.sh');
    const last_user = 'Import the catalogue';
    const replies = [bash('sh import.sh'), say('It is still going.'), say('The import is over.')];
    const agent = await start(stage, last_user, replies, { allow: true, stock: true });
    await agent.finishes('It is still going.');
    await agent.sees(/1 command still running/);
    await stage.moment('turn-over', [row('idle', { last_user, last_agent: 'It is still going.' })]);
    end();
    await agent.finishes('The import is over.');
    await stage.moment('woken', [row('idle', { last_user, last_agent: 'The import is over.' })]);
  },

  // The log says that the call was allowed, and the title that it runs.
  async 'plan-approval'(stage) {
    const agent = await start(stage, 'Plan the gift cards', [tool('enter_plan_mode'), tool('exit_plan_mode'), hang]);
    await agent.sees(/No plan written yet/);
    await stage.moment('proposed', [row('waiting', { needs: 'plan' })]);
    await agent.choose('a');
    await agent.sees(thinking);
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
    await agent.sees(thinking);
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
      allow: true,
    });
    await agent.finishes(first.last_agent);
    const [{ session_id: id }] = JSON.parse((await stage.shell('cat ~/.grok/active_sessions.json')).stdout);
    await agent.clear(first.last_agent);
    await stage.moment('new-session', [row('done', first), row('idle', { last_agent: null })]);
    await agent.quit();
    const fork = await launch(stage, { args: ['--resume', id, '--fork-session'] });
    await fork.sees(/The cart is fine/);
    await fork.prompt('And the tax', [say('So is the tax.')]);
    await fork.finishes('So is the tax.');
    await stage.moment('forked', [
      row('done', first),
      row('idle', { last_user: 'And the tax', subagents: 0, hotspots: {} }),
    ]);
  },
};
