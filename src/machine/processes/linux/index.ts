import type { Machine, Source } from '../../source/source.ts';
import { environment, type OperatingSystem, type Process, type ProcessTable } from '../system.ts';
import { descriptors, readTexts } from './files.ts';
import { Locks } from './locks.ts';
import { ProcScanner } from './table.ts';

/** Reads `/proc`, and spawns nothing. `now` is the host's clock. */
export function linux(source: Source, machine: Machine, now: () => number): OperatingSystem {
  const scanner = new ProcScanner(source, machine.uid, now);
  const locks = new Locks(source);
  let latest: ProcessTable | undefined;

  async function folders(processes: readonly Process[]): Promise<(string | undefined)[]> {
    if (processes.length === 0) return [];
    const links = await source.readLinks(processes.map(({ pid }) => `/proc/${pid}/cwd`));
    return links.map((folder) => folder?.replace(/ \(deleted\)$/, ''));
  }

  return {
    table: async (watched, scope) => (latest = await scanner.scan(watched, scope === 'pids')),

    async details(processes) {
      const paths = processes.map(({ pid }) => `/proc/${pid}/environ`);
      const [environments, cwds] = await Promise.all([readTexts(source, paths), folders(processes)]);
      return environments.map((text, at) =>
        text === undefined ? text : { cwd: cwds[at], env: environment(text.split('\0')) },
      );
    },

    folders,

    async openFiles(processes) {
      const pids = processes.map(({ pid }) => pid);
      const opened = await descriptors(source, pids);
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
