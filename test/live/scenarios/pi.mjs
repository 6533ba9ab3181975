// What is true of Pi sessions, each truth read first from the agent's own screen.
import { cwd, slowScript } from '../driver.mjs';
import { bash, driver, fail, read, say, tool } from '../drivers/pi.mjs';
import { setScript } from '../models/script.mjs';
import { stories, untilRunning } from '../stories.mjs';

const { launch, start, row } = driver;

export default {
  // `/new` writes nothing until the next prompt, so until then the old session is taken to be open.
  ...stories(driver, { clear: { moments: { cleared: false } } }),

  async todos(stage) {
    const add = (text) => tool('todo', { action: 'add', text });
    const replies = [
      add('Design the table'),
      add('Document it'),
      tool('todo', { action: 'toggle', id: 1 }),
      say('The table is designed.'),
    ];
    const agent = await start(stage, 'Add gift cards to the shop', replies, { extensions: ['todo.ts'] });
    await agent.finishes('The table is designed.');
    await agent.sees(/#1 completed/);
    const todos = [
      { text: 'Design the table', status: 'completed' },
      { text: 'Document it', status: 'pending' },
    ];
    await stage.moment('idle', [row('idle', { todos })]);
  },

  // The subagent is a second Pi, below the first and on the same terminal, that writes no transcript.
  async subagent(stage) {
    const end = slowScript(stage, 'crawl.sh');
    const last_user = 'Have someone look for dead links';
    stage.write('.pi/agent/agents/scout.md', '---\nname: scout\ndescription: Looks around\n---\nScripted.\n');
    setScript('Crawl the docs', [bash('sh crawl.sh'), say('No dead links.')], true);
    const replies = [tool('subagent', { agent: 'scout', task: 'Crawl the docs' }), say('The links are fine.')];
    const agent = await start(stage, last_user, replies, { extensions: ['subagent/index.ts'], allow: true });
    await untilRunning(stage, 'sh crawl.sh');
    await stage.moment('child-running', [row('active', { last_user, subagents: 1 })]);
    end();
    await agent.finishes('The links are fine.');
    await stage.moment('child-finished', [row('idle', { last_user, last_agent: 'The links are fine.' })]);
  },

  // The transcript is the same before and after the retry is cancelled.
  async retrying(stage) {
    const last_user = 'List the suppliers';
    const agent = await start(stage, last_user, [fail(429, 'Too many requests')], {
      settings: { retry: { baseDelayMs: 50_000 } },
    });
    await agent.sees(/Retrying/);
    await stage.moment('backing-off', [row('active', { last_user })]);
    await agent.interrupt();
    await agent.sees(/^(?![^]*Retrying)/);
    await stage.moment('cancelled', [row('idle', { last_user })]);
  },

  // A clone copies its parent's records with their times.
  async fork(stage) {
    stage.write('shop/cart.js', '// a line\n');
    const agent = await start(stage, 'Review the cart', [read('cart.js'), say('The total is off.')]);
    await agent.finishes('The total is off.');
    await agent.say('/clone');
    await agent.sees(/Cloned/);
    await agent.prompt('Round it instead', [say('It is rounded now.')]);
    await agent.finishes('It is rounded now.');
    await stage.moment('forked', [
      row('done', { last_user: 'Review the cart', hotspots: { [`${cwd}/cart.js`]: 1 } }),
      row('idle', { last_user: 'Round it instead', hotspots: {} }),
    ]);
  },

  // On disk this is the same as a `/new` in the older one.
  async 'newer-quit'(stage) {
    const older = await start(stage, 'Describe the old logo', [say('A blue fish.')]);
    await older.finishes('A blue fish.');
    const newer = await start(stage, 'Name the new product', [say('Call it Pebble.')]);
    await newer.finishes('Call it Pebble.');
    await newer.quit();
    await stage.moment('quit', [
      row('idle', { last_user: 'Describe the old logo' }),
      row('done', { last_user: 'Name the new product' }),
    ]);
  },

  async 'trust-prompt'(stage) {
    stage.write('shop/.pi/extensions/local.ts', 'export default () => {};\n');
    await launch(stage, { ready: /Trust project folder\?/ });
    await stage.moment('asked', [row('waiting', { needs: 'trust' })]);
  },
};
