// Sessions that change hands or folders, or have no terminal, while a watcher runs.
import { cwd, slowScript } from '../driver.mjs';
import { bash, driver, say } from '../drivers/claude.mjs';
import { setScript } from '../models/script.mjs';

const { row, screen } = driver;

export default {
  async backgrounded(stage) {
    const end = slowScript(stage, 'build.sh');
    const last_user = 'Build the release';
    const replies = [bash('sh build.sh'), bash('sh build.sh'), say('Built.')];
    const agent = await driver.start(stage, last_user, replies, { allow: true });
    await agent.sees(screen.runs('sh build.sh'));
    agent.press('Left');
    await agent.sees(/Backgrounding after/);
    await agent.choose('Left');
    await agent.sees(/Working[^]*Running sh build\.sh[^]*Completed/);
    await stage.shell('until pgrep -xf "sh build.sh"; do sleep 0.2; done');
    const old = row('done', { last_user, concerns: [] });
    await stage.moment('working', [old, row('active', { last_user, doing: 'sh build.sh' })]);
    end();
    await agent.sees(/Scripted work +Built\./);
    await stage.moment('finished', [old, row('idle', { last_user, last_agent: 'Built.' })]);
  },

  // The VS Code extension keeps a process ready, and talks to it over pipes.
  async 'editor-spare'(stage) {
    const args = ['--input-format=stream-json', '--output-format=stream-json', '--verbose'];
    const through = ['setsid', '-w', 'sh', '-c', 'mkfifo ~/in; exec 3<>~/in; "$@" <&3 | cat', 'sh'];
    const env = { CLAUDE_CODE_ENTRYPOINT: 'claude-vscode' };
    const agent = await driver.launch(stage, { args, through, env, ready: /^/ });
    await stage.shell('until grep -qs claude-vscode ~/.claude/sessions/*.json; do sleep 0.2; done');
    await stage.moment('spare', []);
    setScript('Name the product', [say('Pebble.')]);
    await stage.shell(`echo '{"type":"user","message":{"role":"user","content":"Name the product"}}' > ~/in`);
    await agent.sees(/"subtype":"success"/);
    await stage.moment('used', [row('idle', { last_user: 'Name the product' })]);
  },

  async 'worktree-removed'(stage) {
    const git = `git -C ${cwd} -c user.name=dev -c user.email=dev@example.com`;
    stage.write('shop/a', '');
    stage.keep('shop/.git/refs', 'coupons/.git');
    await stage.shell(`${git} init -q && ${git} commit -q --allow-empty -m start && ${git} worktree add -q ../coupons`);
    const place = { cwd: '/home/dev/coupons', project: 'shop' };
    const agent = await driver.start(stage, 'Add coupons', [say('Added.')], { cwd: place.cwd });
    await agent.finishes('Added.');
    await agent.quit();
    await stage.shell(`${git} worktree remove --force ../coupons`);
    await stage.moment('removed', [row('done', place)]);
  },
};
