// A long day in a few minutes: sessions start, work, exit, age out of the list, and are at last cleaned off the disk.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startAgent } from './support/agents.mjs';
import { repeat, report } from './support/figures.mjs';
import { withHeapProbe } from './support/programs.mjs';
import { environment, store } from './support/stores.mjs';
import { descriptors, inotifyWatches } from './support/usage.mjs';

/** A round lasts just over the minute after which the dashboard drops what has aged out, so every round ends alike. */
const [ROUNDS, SESSIONS_A_ROUND, MS_A_ROUND] = [4, 250, 60_500];
const [OPEN, ON_DISK, STEPS_A_SESSION] = [10, 200, 100];
const LEVEL = 1.1;

/** Claude Code makes a folder for each session's large outputs, and each folder takes a watch. */
const folderOf = ({ file }) => file.replace(/\.jsonl$/, '');

function start(number, env) {
  const agent = startAgent(number, env);
  agent.prompt(`Task ${number}`);
  mkdirSync(folderOf(agent));
  writeFileSync(join(folderOf(agent), 'output.txt'), 'output');
  return agent;
}

function cleanUp(agent) {
  for (const path of [agent.file, folderOf(agent)]) rmSync(path, { recursive: true });
}

export default async function soak() {
  const env = environment(store('usual'));
  const [open, exited] = [[], []];
  let started = 0;

  function turnOver() {
    open.push(start(started++, env));
    for (const agent of open) for (let step = 0; step < STEPS_A_SESSION / OPEN; step++) agent.step();
    for (const agent of open.splice(0, open.length - OPEN)) {
      agent.finish();
      agent.exit();
      exited.push(agent);
    }
    exited.splice(0, exited.length - ON_DISK).forEach(cleanUp);
  }

  const rounds = await withHeapProbe(['--since', '20s'], env, (terminal, heapMegabytes) =>
    repeat(ROUNDS, async () => {
      const begun = performance.now();
      for (let at = 1; at <= SESSIONS_A_ROUND; at++) {
        turnOver();
        await sleep(begun + (at * (MS_A_ROUND - 1000)) / SESSIONS_A_ROUND - performance.now());
      }
      await terminal.waitFor(`${OPEN} active`);
      const heap = Number((await heapMegabytes()).toFixed(1));
      return { 'heap, in MB': heap, descriptors: descriptors(terminal.pid), watches: inotifyWatches(terminal.pid) };
    }),
  ).finally(() => {
    for (const agent of open) agent.exit();
    [...open, ...exited].forEach(cleanUp);
  });

  for (const name of Object.keys(rounds[0])) {
    const values = rounds.map((round) => round[name]);
    const what = `Soak, after each ${SESSIONS_A_ROUND} sessions: ${name}`;
    report(what, values.join(', '), 'level: within 10% of the second', values.at(-1) <= values[1] * LEVEL);
  }
}
