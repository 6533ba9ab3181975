// What is true of Kimi Code sessions, each truth read first from the agent's own screen.
import { driver } from '../drivers/kimi.mjs';
import { stories } from '../stories.mjs';

const { launch, row, screen } = driver;

export default {
  ...stories(driver),

  async 'trust-prompt'(stage) {
    const agent = await launch(stage, { trusted: false });
    await stage.moment('asked', [row('waiting', { needs: 'trust' })]);
    await agent.choose('Enter');
    await agent.sees(screen.ready);
    await stage.moment('trusted', [row('idle')]);
  },
};
