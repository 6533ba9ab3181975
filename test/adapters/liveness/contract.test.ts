// One promise for every vendor, at every recorded moment: with evidence taken away, a true wait may become a `maybe`,
// but never a certain `idle` or `active`. The exceptions are listed here and in docs/agents.md.
import { describe, expect, test } from 'vitest';
import { loadMoment, type Moment, momentNames, replay } from '../../support/replay.ts';

/** Long enough for a silence to count as evidence. Grok's automatic reviewer has the longest limit, at 31 seconds. */
const SILENCE_MS = 35_000;

function withoutTmux(moment: Moment) {
  delete moment.panes;
}

function withoutProcesses(moment: Moment) {
  delete moment.panes;
  delete moment.processes;
}

/** Each pane runs an editor, with all that it ran before in a terminal inside. The editor shows what looks like work. */
function insideAnEditor(moment: Moment) {
  const processes = moment.processes ?? [];
  for (const [index, pane] of (moment.panes ?? []).entries()) {
    const inside = processes.filter(({ tty }) => tty === pane.tty);
    if (inside.length === 0) continue;
    const editor = { pid: 900_000 + index, argv: ['nvim'], tty: pane.tty, startedAt: inside[0].startedAt - 1000 };
    for (const process of inside) {
      if (!inside.some(({ pid }) => pid === process.parentPid)) process.parentPid = editor.pid;
      process.tty = `/dev/pts/${900 + index}`;
    }
    processes.push(editor);
    Object.assign(pane, { title: '⠙ ✦ building', text: 'Working (3s • esc to interrupt)' });
  }
}

/** Dialogs that leave no trace but on the agent's own screen. */
const ONLY_ON_SCREEN = [
  'kimi/trust-prompt/asked',
  'pi/trust-prompt/asked',
  'codex/edge-login-prompt/asked',
  'copilot/trust-prompt/asked',
];
/** On disk, these are a finished turn, and calls that need no approval. */
const NEEDS_ITS_PROCESS = [
  'codex/edge-plan-dialog/asked',
  'codex/edge-saved-rules/prompted',
  'copilot/watched-elicitation/asked',
  // Goose stores nothing of a call until it has a result.
  'goose/approval-given/pending',
  'goose/outside-tmux/pending',
  'goose/resume/pending',
  'goose/two-in-one-folder/both-open',
];

const waitsIn = ({ truths }: Moment) => truths.filter(({ state }) => state === 'waiting').length;
const waits = momentNames().filter((name) => waitsIn(loadMoment(name)) > 0);

describe.for([
  { name: 'with no tmux', alter: withoutTmux, limits: ONLY_ON_SCREEN },
  { name: 'inside an editor', alter: insideAnEditor, limits: ONLY_ON_SCREEN },
  { name: 'with no processes in sight', alter: withoutProcesses, limits: NEEDS_ITS_PROCESS },
])('$name', ({ alter, limits }) => {
  test.for(waits)('%s', async (name) => {
    const rows = await replay(name, (moment) => {
      alter(moment);
      moment.now += SILENCE_MS;
    });
    const surelyNotWaiting = rows.filter(({ state, certain }) => certain && (state === 'idle' || state === 'active'));
    const moment = loadMoment(name);
    const notWaiting = moment.truths.filter(({ state }) => [state].flat().some((each) => /idle|active/.test(each)));
    const isMissed = surelyNotWaiting.length > notWaiting.length;
    const isFound = rows.filter(({ state }) => state === 'waiting').length >= waitsIn(moment);
    // Equality, so that a limit that no longer holds must leave the list.
    expect(isMissed && !isFound).toBe(limits.includes(name));
  });
});
