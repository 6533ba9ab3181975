// What all drivers share: the verbs of an agent in a pane, and a scenario's usual folder, first prompt and rows.
import { setTimeout as sleep } from 'node:timers/promises';
import { setScript } from './models/script.mjs';

export const cwd = '/home/dev/shop';

/** Escapes `text` for use in a pattern. */
export const literal = (text) => text.replace(/[^\w\s]/g, '\\$&');

/** Writes a silent script that runs until the returned function is called. */
export function slowScript(stage, name) {
  stage.write(`shop/${name}`, `until [ -e ${name}.over ]; do sleep 0.5; done\n`);
  return () => stage.write(`shop/${name}.over`, '');
}

/** The session that an agent told the user to `--resume` as it exited, if it did. */
export const resumeHint = (agent) => agent.screen().match(/--resume (\S+)/)?.[1];

const USUAL_KEYS = { approve: 'Enter', refuse: 'Escape', interrupt: 'Escape', quit: '/exit', clear: '/clear' };

/** A pane with the verbs that stories use. A driver replaces those that its agent does in another way. */
export function agentIn(pane, screen, ownKeys) {
  const keys = { ...USUAL_KEYS, ...ownKeys };
  return {
    ...pane,
    /** Types `text`, to which the model gives `replies`. */
    async prompt(text, replies) {
      setScript(text, replies);
      await this.say(text);
    },
    /** Waits until the screen shows `text` and that the turn is over. */
    finishes: (text) => pane.sees(screen.finished(literal(text))),
    /** Presses keys in a dialog, once it has had time to accept them. */
    async choose(...pressed) {
      await sleep(600);
      pane.press(...pressed);
    },
    approve() {
      return this.choose(keys.approve);
    },
    refuse() {
      return this.choose(keys.refuse);
    },
    /** Takes a question's first option. */
    answer() {
      return this.choose('Enter');
    },
    interrupt() {
      return this.choose(keys.interrupt);
    },
    /** Starts a new session in the same process, and waits until `lastReply` has left the screen. */
    async clear(lastReply) {
      await this.say(keys.clear);
      await pane.sees(new RegExp(`^(?![^]*${literal(lastReply)})[^]*(${screen.ready.source})`));
    },
    async quit() {
      await this.say(keys.quit);
      await pane.sees(/\[exited 0\]/);
    },
    /** Whom `kill` signals: the whole job. */
    killTarget: async () => -pane.pid(),
    async kill(signal = 'SIGKILL') {
      await sleep(500); // The files trail the screen a little.
      process.kill(await this.killTarget(), signal);
      await pane.sees(/\[exited \d+\]/);
    },
  };
}

/** Completes a driver, whose members the README lists, with what scenarios call. */
export function defineDriver(driver) {
  const launch = (stage, options) => driver.launch(stage, { cwd, args: [], ...options });
  return {
    ...driver,
    replies: { remark: driver.replies.say, allowedCommand: driver.replies.command, ...driver.replies },
    launch,
    /** Starts an agent and sends its first prompt. */
    async start(stage, prompt, replies, options) {
      const agent = await launch(stage, options);
      await agent.prompt(prompt, replies);
      return agent;
    },
    /** A true row. Only one that waits or has failed may need anything. */
    row: (state, more) => ({
      vendor: driver.vendor,
      state,
      cwd,
      ...(state !== 'waiting' && state !== 'error' && { needs: null }),
      ...more,
    }),
  };
}
