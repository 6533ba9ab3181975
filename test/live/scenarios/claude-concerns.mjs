import { concernStories } from '../concerns.mjs';
import { driver, say } from '../drivers/claude.mjs';

const holding = (text, input_tokens) => ({ ...say(text), usage: { input_tokens } });

export default {
  ...concernStories(driver),

  async context(stage) {
    const args = ['--model=claude-haiku-4-5'];
    const agent = await driver.start(stage, 'Read the docs', [holding('Read.', 160_000)], {
      args,
      env: { DISABLE_AUTO_COMPACT: '1' },
    });
    await agent.finishes('Read.');
    await stage.moment('nearly', [driver.row('idle', { concerns: [] })]);
    await agent.prompt('And the code', [holding('That too.', 170_000)]);
    await agent.finishes('That too.');
    await stage.moment('full', [driver.row('idle', { concerns: ['context'] })]);
  },
};
