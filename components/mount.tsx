import chalk from 'chalk';
import { render, type Instance } from 'ink';
import { Dashboard } from './Dashboard.tsx';
import type { DashboardServices } from './store.ts';
import type { JobControl } from './use-controls.ts';

type Streams = { stdin: NodeJS.ReadStream; stdout: NodeJS.WriteStream };

/** Takes over the terminal. Ink gives it back on unmounting, on a signal and on a crash. */
export function mount(services: DashboardServices, job: JobControl, { stdin, stdout }: Streams): Instance {
  chalk.level = services.colour ? 1 : 0;
  return render(<Dashboard services={services} job={job} />, {
    stdin,
    stdout,
    // Ink takes CI=true to mean that nobody is watching, but this is known to be a terminal.
    interactive: true,
    alternateScreen: true,
    incrementalRendering: true,
    exitOnCtrlC: false,
    patchConsole: false,
    // The store does the pacing, since only it can tell a key from new data.
    maxFps: 0,
  });
}
