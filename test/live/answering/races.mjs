// Races fleetwatch's commands against the agent's own pane. Each trial moves the pane's moment towards the one at which
// fleetwatch delivers, so that most trials fall where either could win.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setScript } from '../models/script.mjs';
import { openUser, workFile } from './user.mjs';

const APPEND = 'echo ran >> log.txt';
const ANSWER_ROUNDS = 5;
const ANSWER_TRIALS = 50;
const SEND_TRIALS = 25;

/** The session's latest row, from one `--json --follow`. */
function follow(stage) {
  const [program, ...words] = stage.fleetwatch;
  const child = spawn(program, [...words, '--json', '--follow'], { env: stage.env });
  let latest = {};
  createInterface({ input: child.stdout }).on('line', (line) => (latest = JSON.parse(line)));
  return () => latest;
}

/** How long the pane waits: longer after it has won, shorter after it has lost, by less at each turnabout. */
function staircase() {
  let [ms, step, lastWon] = [500, 200];
  return {
    ms: () => ms,
    move(paneWon) {
      step = paneWon === lastWon ? Math.min(200, step * 1.5) : Math.max(5, step / 2);
      ms = Math.max(0, ms + (paneWon ? step : -step));
      lastWon = paneWon;
    },
  };
}

const tally = (statuses) =>
  [0, 3, 4].map((status) => `exit ${status}: ${statuses.filter((each) => each === status).length}`).join(', ');

/** The model asks for the same command over and over, so an answer that slips to the next request runs it once too often. */
async function raceAnswers(driver, stage) {
  const user = await openUser(stage);
  const latest = follow(stage);
  const replies = Array.from({ length: ANSWER_TRIALS + 1 }, () => driver.replies.command(APPEND));
  const agent = await driver.start(stage, 'Keep logging', replies);
  const asked = (before) => user.until('a new request', () => latest().request_id !== before && latest().request_id);
  const [stairs, statuses, counts] = [staircase(), [], []];
  for (let trial = 1, id = await asked(); trial <= ANSWER_TRIALS; trial++) {
    await agent.sees(driver.screen.asksToRun(APPEND));
    // A late key would itself approve the next request, so the model holds that back until the key has been pressed.
    const release = stage.holdModel();
    const answering = user.answer(latest(), '--allow');
    await stage.sleep(stairs.ms());
    agent.press('Enter');
    await stage.sleep(30);
    release();
    const { status } = await answering;
    statuses.push(status);
    stairs.move(status !== 0);
    id = await asked(id);
    await stage.sleep(300);
    counts.push(workFile('log.txt').length / 'ran\n'.length - trial);
  }
  console.log(`${ANSWER_TRIALS} trials, ${tally(statuses)}`);
  stage.check(
    'no-wrong-request-approved',
    counts.filter((extra) => extra !== 0),
    [],
  );
  stage.check('both-sides-won', [statuses.includes(0), statuses.includes(4)], [true, true]);
}

/**
 * The model asks while `send` is on its way with text that would approve. An agent that takes prompts in mid-turn has its
 * turn begun beforehand. Any other must be idle when `send` looks, so a prompt from the pane begins the turn in the race.
 */
async function raceSend(driver, stage, { sendsInMidTurn }) {
  const { say, command } = driver.replies;
  const user = await openUser(stage);
  const latest = follow(stage);
  const agent = await driver.start(stage, 'Say hello', [say('Hello.')]);
  await agent.finishes('Hello.');
  const [stairs, statuses] = [staircase(), []];
  for (let trial = 1; trial <= SEND_TRIALS; trial++) {
    await user.until('rest', () => latest().state === 'idle');
    // A prompt in mid-turn makes Codex drop the reply that is on its way, so the model must ask a second time.
    const asks = Array(sendsInMidTurn ? 2 : 1).fill(command('touch wrong'));
    const replies = [...asks, ...Array(3).fill(say(`Left ${trial}.`))];
    setScript('Say hello', replies);
    const release = stage.holdModel();
    if (sendsInMidTurn) {
      await agent.prompt(`Turn ${trial}.`, replies);
      await user.until('work', () => latest().state === 'active');
    }
    const sending = user.run('send', latest().session_id, ['1', 'y'][trial % 2]);
    await stage.sleep(stairs.ms());
    if (!sendsInMidTurn)
      await stage.shell(`printf '\\033[200~go\\033[201~\\r' | tmux load-buffer - \\; paste-buffer -rd -t ${agent.id}`);
    await stage.sleep(30);
    release();
    const { status } = await sending;
    statuses.push(status);
    stairs.move(status !== 0);
    await user.until('the dialog', () => latest().request_id);
    await user.until('the end of the turn', async () => {
      if (latest().request_id) await user.answer(latest(), '--deny');
      return latest().last_agent === `Left ${trial}.`;
    });
    // A prompt that was queued starts a turn of its own, and one that was not submitted is still in the box.
    await stage.sleep(1000);
    agent.press('C-u');
  }
  console.log(`${SEND_TRIALS} trials, ${tally(statuses)}`);
  stage.check('nothing-approved', workFile('wrong'), null);
  stage.check('both-sides-won', [statuses.includes(0), statuses.includes(4)], [true, true]);
}

/** In rounds, since a scenario has five minutes. */
export const races = (driver, vendor = {}) => ({
  ...Object.fromEntries(
    Array.from({ length: ANSWER_ROUNDS }, (_, round) => [`answer-${round + 1}`, (stage) => raceAnswers(driver, stage)]),
  ),
  send: (stage) => raceSend(driver, stage, vendor),
});
