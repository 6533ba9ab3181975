import type { MemorySource } from '../../../src/machine/source/memory.ts';
import type { Moment } from '../replay.ts';
import { answerAsMac, longStart } from './apple-tools.mjs';

/** Turns the Linux machine of a recorded moment into a Mac with the same files, processes and panes. */
export async function showAsMac(source: MemorySource, { processes = [], locks = {}, files, env }: Moment) {
  source.machine.platform = 'darwin';
  source.remove('/proc');
  const shown = await Promise.all(
    processes.map(async (process) => {
      const paths = [...(process.openFiles ?? []), ...Object.keys(locks).filter((path) => locks[path] === process.pid)];
      const openFiles = (await source.stat(paths)).map((file, at) => ({ path: paths[at], inode: file?.inode ?? 0 }));
      const variables = Object.entries({ ...env, ...process.env }).filter(([, value]) => typeof value === 'string');
      return { ...process, cwd: process.cwd ?? env.HOME, env: Object.fromEntries(variables), openFiles };
    }),
  );
  const answerAsTmux = source.answer;
  source.answer = (command) => answerAsMac(command, shown) ?? answerAsTmux(command);

  // On a Mac, Claude Code notes its start as `ps` prints it, and no pid namespace.
  for (const { path, content, modifiedAt } of files.filter((file) => /\/sessions\/\d+\.json$/.test(file.path))) {
    const status = JSON.parse(content);
    const writer = processes.find(({ startTicks }) => startTicks === status.procStart);
    const procStart = status.procStart && longStart(writer?.startedAt ?? status.startedAt);
    source.write(path, JSON.stringify({ ...status, procStart, pidDomain: undefined }), modifiedAt);
  }
}
