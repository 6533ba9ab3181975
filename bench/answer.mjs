// From the allow key to the moment at which Claude Code's real hook prints the decision.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hooks } from '../src/adapters/claude/answering/hook.ts';
import { withAgents } from './support/agents.mjs';
import { median, repeat, report, spread, timed } from './support/figures.mjs';
import { fleetwatch, withDashboard } from './support/programs.mjs';
import { environment, store } from './support/stores.mjs';
import { settled } from './support/usage.mjs';

/** Longer than a request must have been on screen before a key may answer it. */
const READING_MS = 800;

/** Starts the hook as Claude Code does when it opens a dialog. */
function startHook({ id, pid, cwd, file }, command, env) {
  const folder = join(env.XDG_STATE_HOME, 'fleetwatch/hooks/claude-v1');
  const hookEnv = { ...env, CLAUDE_PID: String(pid), CLAUDE_CODE_ENTRYPOINT: 'cli' };
  const hook = spawn('sh', ['-c', hooks.script, 'hook', folder], { env: hookEnv, cwd });
  hook.stdin.end(JSON.stringify({ session_id: id, transcript_path: file, tool_name: 'Bash', tool_input: { command } }));
  return hook;
}

export default async function answer() {
  const env = environment(store('usual'));
  const times = await withAgents(20, env, ([, claude]) =>
    withDashboard(fleetwatch, env, async (terminal) => {
      await terminal.waitFor('live1');
      await settled(terminal.pid);
      return repeat(11, async (at) => {
        claude.ask(`ask${at}x`);
        const hook = startHook(claude, `ask${at}x`, env);
        await terminal.waitFor(`ask${at}x`);
        terminal.type('n');
        await terminal.waitFor('y allow');
        await sleep(READING_MS);
        const took = await timed(() => (terminal.type('y'), once(hook.stdout, 'data')));
        claude.allow();
        await sleep(1000);
        return took;
      });
    }),
  );
  report('An allow key reaches the agent', spread(times, ' ms'), '≤ 150 ms', median(times) <= 150);
}
