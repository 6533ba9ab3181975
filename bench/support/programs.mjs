import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openTerminal } from '../../test/support/terminal.ts';
import { timed } from './figures.mjs';
import { scratch } from './stores.mjs';

export const fleetwatch = [
  process.execPath,
  process.env.FLEETWATCH_BIN ?? join(import.meta.dirname, '../../dist/cli.js'),
];

/** A peer is measured only if it is on the PATH. */
export const isInstalled = (program) => spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0;

/** The wall time of a whole process, in ms. */
export function timeOf([program, ...args], env) {
  return timed(() => {
    const { status, stderr } = spawnSync(program, args, { env, maxBuffer: 2 ** 30 });
    if (status !== 0) throw new Error(`${program} ${args.join(' ')} exited ${status}: ${stderr.toString()}`);
  });
}

export const bareNode = (env) => timeOf([process.execPath, '-e', '0'], env);

/** Every project in a store is named so. */
export const A_ROW = /-(api|web|cli)\b/;

/** Runs `use` on a dashboard in a pseudo-terminal, and quits it. */
export async function withDashboard(command, env, use) {
  const terminal = openTerminal(command, { env, columns: 160, rows: 45 });
  try {
    return await use(terminal);
  } finally {
    terminal.kill('SIGTERM');
    await terminal.exited;
  }
}

/** As `withDashboard`, and gives `use` a function that collects the garbage and resolves to the heap's size in MB. */
export function withHeapProbe(flags, env, use) {
  const [[node, cli], note] = [fleetwatch, join(scratch(), 'heap')];
  const command = [node, '--expose-gc', '--require', join(import.meta.dirname, 'heap-note.cjs'), cli, ...flags];
  return withDashboard(command, { ...env, HEAP_NOTE: note }, (terminal) =>
    use(terminal, async () => {
      terminal.kill('SIGUSR2');
      await sleep(1000);
      return readFileSync(note, 'utf8') / 1e6;
    }),
  );
}
