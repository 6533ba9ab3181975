import { slowScript } from '../driver.mjs';
import { bash, delegate, driver, plan } from '../drivers/goose.mjs';
import { stories } from '../stories.mjs';

const { start, row, screen, replies } = driver;

export default {
  ...stories(driver, {
    // Goose's /clear empties the session, and starts no other.
    clear: false,
    // A call is stored only with its result, so with no pane all that is known is its tool.
    'outside-tmux': { moments: { pending: { needs: 'shell' } } },
  }),

  async checklist(stage) {
    const todos = [
      { text: 'Design the table', status: 'completed' },
      { text: 'Write the endpoint', status: 'pending' },
    ];
    const agent = await start(stage, 'Add gift cards to the shop', [plan(todos), replies.say('Designed.')], {
      allow: true,
    });
    await agent.finishes('Designed.');
    await stage.moment('idle', [row('idle', { todos })]);
  },

  // A subagent never asks.
  async subagent(stage) {
    const end = slowScript(stage, 'crawl.sh');
    const last_user = 'Have someone look for dead links';
    const child = delegate('Crawl the docs', [bash('sh crawl.sh'), replies.say('No dead links.')]);
    const agent = await start(stage, last_user, [child, replies.say('The links are fine.')], { allow: true });
    await agent.sees(screen.runs('sh crawl.sh'));
    await stage.moment('child-running', [row('active', { last_user, subagents: 1, doing: 'sh crawl.sh' })]);
    end();
    await agent.finishes('The links are fine.');
    await stage.moment('child-finished', [row('idle', { last_user, last_agent: 'The links are fine.' })]);
  },
};
