import type { Machine, Source } from '../../source/source.ts';
import { environment, type System, type Table } from '../system.ts';
import { descriptors, readTexts } from './files.ts';
import { Locks } from './locks.ts';
import { ProcessTable } from './table.ts';

/** Reads `/proc`, and spawns nothing. `now` is the host's clock. */
export function linux(source: Source, machine: Machine, now: () => number): System {
  const table = new ProcessTable(source, machine.uid, now);
  const locks = new Locks(source);
  let latest: Table | undefined;

  return {
    table: async (watched, isHasty) => (latest = await table.look(watched, isHasty)),

    async details(processes) {
      if (processes.length === 0) return [];
      const [environments, folders] = await Promise.all([
        readTexts(
          source,
          processes.map(({ pid }) => `/proc/${pid}/environ`),
        ),
        source.readLinks(processes.map(({ pid }) => `/proc/${pid}/cwd`)),
      ]);
      return environments.map((text, index) =>
        text === undefined
          ? undefined
          : { cwd: folders[index]?.replace(/ \(deleted\)$/, ''), env: environment(text.split('\0')) },
      );
    },

    async openFiles(processes) {
      const opened = await descriptors(
        source,
        processes.map(({ pid }) => pid),
      );
      return opened.map((targets) => targets && [...targets.values()].filter((target) => target.startsWith('/')));
    },

    lockHolders: (files) => locks.holders(files, (pid) => latest?.processes.has(pid) ?? false),

    async processTableId() {
      const [[id], [pidNamespace]] = await Promise.all([
        readTexts(source, ['/etc/machine-id']),
        source.readLinks(['/proc/self/ns/pid']),
      ]);
      return { machineId: id?.trim() || undefined, pidNamespace };
    },
  };
}
