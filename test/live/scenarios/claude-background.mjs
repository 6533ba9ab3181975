// A session started with `--bg`, which has no terminal until one is attached to it.
import { cwd } from '../driver.mjs';
import { driver } from '../drivers/claude.mjs';

export default {
  async attached(stage) {
    const starter = await driver.launch(stage, { cwd, args: ['--bg', 'Publish it'], ready: /claude attach \w+/ });
    const viewer = stage.open(/claude attach \w+/.exec(starter.screen())[0].split(' '), { cwd });
    await viewer.sees(driver.screen.thinking);
    await stage.moment('attached', [driver.row('active', { pane: viewer.id })]);
  },
};
