import { cwd } from '../driver.mjs';
import { driver } from '../drivers/gemini.mjs';

export default {
  // The process changes its folder some seconds after it has started.
  async worktree(stage) {
    const git = `git -C ${cwd} -c user.name=dev -c user.email=dev@example.com`;
    stage.write('shop/a', '');
    await stage.shell(`${git} init -q && ${git} commit -q --allow-empty -m start`);
    const options = { args: ['--worktree', 'coupons'], settings: { experimental: { worktrees: true } } };
    const agent = await driver.start(stage, 'Publish it', [driver.replies.command('sh publish.sh')], options);
    await agent.sees(driver.screen.asksToRun('sh publish.sh'));
    await stage.moment('pending', [driver.row('waiting', { cwd: `${cwd}/.gemini/worktrees/coupons` })]);
  },
};
