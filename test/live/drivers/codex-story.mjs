// What the Codex scenarios have in common.
import { codex } from './codex.mjs';

export const cwd = '/home/dev/shop';
export const row = (state, more) => ({
  vendor: 'codex',
  state,
  cwd,
  ...(state !== 'waiting' && state !== 'error' && { needs: null }),
  ...more,
});
export const ALONE = { args: ['--no-daemon'] };
export const WORKING = /• esc to interrupt/;
export const INTERRUPTED = /Conversation interrupted/;
export const asksToRun = (command) => new RegExp(`Would you like to run[^]*\\$ ${command}[^]*Press enter to confirm`);
export const runs = (command) => new RegExp(`Running ${command}[^]*• esc to interrupt`);

/** Writes a silent script that runs until the returned function is called. */
export function slowScript(stage, name) {
  stage.write(`shop/${name}`, `until [ -e ${name}.over ]; do sleep 0.5; done\n`);
  return () => stage.write(`shop/${name}.over`, '');
}

/** Starts an agent and sends its first prompt. */
export async function start(stage, prompt, replies, more) {
  const agent = await codex(stage, { cwd, ...more });
  await agent.prompt(prompt, replies);
  return agent;
}
