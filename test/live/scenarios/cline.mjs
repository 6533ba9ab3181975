// What is true of Cline sessions, each truth read first from the agent's own screen.
import { slowScript } from '../driver.mjs';
import { bash, delegate, driver, say, tool } from '../drivers/cline.mjs';
import { hang, setScript } from '../models/script.mjs';
import { stories, untilRunning } from '../stories.mjs';

const { launch, start, row } = driver;
const { asksToRun } = driver.screen;

export default {
  ...stories(driver),

  // A later prompt is written only with the model's answer.
  async 'second-turn'(stage) {
    const agent = await start(stage, 'Name the new product', [say('Call it Pebble.')]);
    await agent.finishes('Call it Pebble.');
    await agent.prompt('Think hard about caching', [hang]);
    await agent.sees(driver.screen.thinking);
    await stage.moment('silent', [row('active')]);
  },

  // A headless run goes on until the model calls a tool to end it.
  async print(stage) {
    const end = slowScript(stage, 'count.sh');
    const last_user = 'Count the products';
    setScript(last_user, [bash('sh count.sh'), tool('submit_and_exit', { summary: 'There are 42.', verified: true })]);
    const agent = await launch(stage, { print: last_user, allow: true });
    await untilRunning(stage, 'sh count.sh');
    await stage.moment('running', [row('active', { last_user, doing: 'sh count.sh' })]);
    end();
    await agent.sees(/\[exited 0\]/);
    await stage.moment('exited', [row('done', { last_user, last_agent: 'There are 42.' })]);
  },

  // A subagent cannot ask: a call of its own that needs approval fails.
  async subagent(stage) {
    const end = slowScript(stage, 'crawl.sh');
    const last_user = 'Have someone look for dead links';
    const child = delegate('Crawl the docs', [bash('sh crawl.sh'), say('No dead links.')]);
    const agent = await start(stage, last_user, [child, say('The links are fine.')], { allow: true });
    await untilRunning(stage, 'sh crawl.sh');
    await stage.moment('child-running', [row('active', { last_user, subagents: 1 })]);
    end();
    await agent.finishes('The links are fine.');
    await stage.moment('child-finished', [row('idle', { last_user, subagents: 1, last_agent: 'The links are fine.' })]);
  },

  // The first terminal leaves a daemon behind, which runs the second one's session and never records its exit.
  async 'in-daemon'(stage) {
    const first = await start(stage, 'Name the new product', [say('Call it Pebble.')]);
    await first.finishes('Call it Pebble.');
    await stage.shell('until ss -ltn | grep -q 25463; do sleep 0.2; done');
    await first.quit();
    const old = row('done', { last_user: 'Name the new product' });
    const last_user = 'Publish the package';
    const second = await start(stage, last_user, [bash('sh lint.sh', 'sh publish.sh'), say('Left alone.')]);
    await second.sees(asksToRun('sh publish.sh'));
    await stage.moment('pending', [old, row('waiting', { last_user, needs: 'sh lint.sh' })]);
    await second.refuse();
    await second.finishes('Left alone.');
    await stage.moment('refused', [old, row('idle', { last_user })]);
    await second.quit();
    await stage.moment('quit', [old, row('done', { last_user })]);
  },
};
