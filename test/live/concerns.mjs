// For each concern, a story that raises it and a near miss that does not, written once over a driver.
import { cwd, slowScript } from './driver.mjs';
import { hang } from './models/script.mjs';
import { untilRunning } from './stories.mjs';

const ALLOWED = { allow: true };
const times = (count, replies) => Array.from({ length: count }, (_, at) => replies(at)).flat();

/** `killable` holds the launch options with which a kill of the terminal ends the turn too. */
export function concernStories({ start, row, screen, replies: { say, allowedCommand: run } }, killable = {}) {
  const marked = (state, ...concerns) => row(state, { concerns });
  const scenarios = {
    async crashed(stage) {
      slowScript(stage, 'build.sh');
      const quitter = await start(stage, 'Build the docs', [run('sh build.sh')], ALLOWED);
      await quitter.sees(screen.runs('sh build.sh'));
      await quitter.interrupt();
      await quitter.sees(screen.interrupted('sh build.sh'));
      await quitter.quit();
      await stage.moment('quit', [marked('done')]);
      const victim = await start(stage, 'Build the release', [run('sh build.sh')], { ...ALLOWED, ...killable });
      await victim.sees(screen.runs('sh build.sh'));
      await victim.kill();
      await stage.moment('killed', [marked('done'), marked('done', 'crashed')]);
    },

    // The test prints what `left` holds. First that falls with each edit, and then it is flipped and flipped back.
    async looping(stage) {
      stage.write('shop/test.sh', 'echo "$(cat left) failed"; exit 1\n');
      const attempt = (left) => [run(`echo ${left} > left`), run('sh test.sh')];
      const wait = (name) => (slowScript(stage, name), run(`sh ${name}`));
      const replies = [
        ...times(6, (at) => attempt(9 - at)),
        wait('a.sh'),
        ...times(8, (at) => attempt(at % 2)),
        wait('b.sh'),
      ];
      await start(stage, 'Fix the tests', replies, ALLOWED);
      await untilRunning(stage, 'sh a.sh');
      await stage.moment('progressing', [marked('active')]);
      stage.write('shop/a.sh.over', '');
      await untilRunning(stage, 'sh b.sh');
      await stage.moment('flipping', [marked('active', 'looping')]);
    },

    async stalled(stage) {
      const end = slowScript(stage, 'build.sh');
      const agent = await start(stage, 'Build the release', [run('sh build.sh'), hang], ALLOWED);
      await agent.sees(screen.runs('sh build.sh'));
      await stage.sleep(5000);
      await stage.moment('long-command', [marked('active')]);
      end();
      await stage.sleep(8000);
      await stage.moment('silent-model', [marked('active', 'stalled')]);
    },

    async overlap(stage) {
      const other = `${cwd}/.trees/other`;
      for (const folder of ['shop', 'shop/.trees/other']) stage.write(`${folder}/auth.js`, 'let a;\n');
      const change = async (prompt, folder) => {
        const agent = await start(stage, prompt, [run("sed -i 's/a/b/' auth.js"), say('Renamed.')], {
          ...ALLOWED,
          cwd: folder,
        });
        await agent.finishes('Renamed.');
      };
      await change('Rename it', cwd);
      await change('Rename it apart', other);
      const apart = row('idle', { cwd: other, concerns: [] });
      await stage.moment('two-checkouts', [marked('idle'), apart]);
      await change('Rename it again', cwd);
      await stage.moment('one-checkout', [marked('idle', 'overlap'), marked('idle', 'overlap'), apart]);
    },

    async 'failing-and-question'(stage) {
      stage.write('shop/test.sh', 'test -e fixed || { echo "1 failed"; exit 1; }\n');
      const agent = await start(stage, 'Run the tests', [run('sh test.sh'), say('All tests pass.')], ALLOWED);
      await agent.finishes('All tests pass.');
      await stage.moment('failed-run', [marked('idle', 'failing')]);
      const mend = [run('sh test.sh'), run('touch fixed'), run('sh test.sh')];
      await agent.prompt('Mend them', [...mend, say('Why did they fail? A file was missing.')]);
      await agent.finishes('A file was missing.');
      await stage.moment('mended', [marked('idle')]);
      await agent.prompt('Add coupons', [say('One thing first. Should coupons stack?')]);
      await agent.finishes('Should coupons stack?');
      await stage.moment('asked', [marked('idle', 'question')]);
    },
  };
  scenarios.stalled.env = { FLEETWATCHER_STALLED_AFTER: '4' };
  return scenarios;
}
