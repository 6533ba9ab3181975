import { slowScript } from '../driver.mjs';
import { cell, DIRECT, driver, hang, shell, tool } from '../drivers/codex.mjs';

export default {
  // The command outlives its call, and the model never polls it. Its output is too long to be taken from its item alone.
  async 'stream-hangs'(stage) {
    const end = slowScript(stage, 'slow.sh');
    stage.write('shop/test.sh', 'sh slow.sh; seq 2000\n');
    const replies = [cell(shell('sh test.sh', { yield_time_ms: 500 })), hang];
    await driver.start(stage, 'Run the tests', replies);
    await stage.shell('until grep -qs call_output -r ~/.codex/sessions; do sleep 0.2; done');
    await stage.moment('running', [driver.row('active', { doing: 'sh test.sh' })]);
    end();
    await stage.shell('while pgrep -xf "sh test.sh"; do sleep 0.2; done');
    await stage.moment('exited', [driver.row('active', { doing: 'thinking' })]);
  },

  // Codex starts a call as soon as it is streamed, and gives the model its output only once the stream has ended.
  async 'stream-hangs-after-call'(stage) {
    stage.write('shop/test.sh', 'seq 2000\n');
    const replies = [[tool('exec_command', { cmd: 'sh test.sh' }), hang]];
    const agent = await driver.start(stage, 'Run the tests', replies, { ...DIRECT, outside: true });
    await agent.sees(/Ran sh test\.sh/);
    await stage.moment('exited', [driver.row('active', { doing: 'thinking' })]);
  },
};
