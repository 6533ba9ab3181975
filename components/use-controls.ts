import { useApp, useStdout } from 'ink';
import { useEffect, useMemo } from 'react';
import type { Suspend } from '../src/features/panes/panes.ts';

/** How the dashboard ended: for good, or to start again with the demo turned on or off. */
export type DashboardExit = 'quit' | 'toggle-demo';

/** What the keys can do to the terminal and the process. */
export interface Controls {
  exit: (ending: DashboardExit) => void;
  suspend: Suspend;
  /** Stops the process as Ctrl-Z does, and resolves when it is continued. */
  stop: () => Promise<void>;
}

/** This process, as its shell sees it. */
export interface JobControl {
  /** Stops it, and returns once it has been continued. */
  stop: () => void;
  /** Calls `listener` in place of stopping when a signal asks it to, until the function that it returns is called. */
  onStopSignal: (listener: () => void) => () => void;
}

// Terminals disagree about the width of some emoji. With wrapping off, such a row cannot push the others out of place.
const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';

export function useControls(job: JobControl): Controls {
  const { exit, suspendTerminal } = useApp();
  const { stdout } = useStdout();

  const controls = useMemo((): Controls => {
    const suspend = (away: () => void | Promise<void>): Promise<void> =>
      suspendTerminal(async () => {
        setWrapping(stdout, WRAP_ON);
        try {
          await away();
        } finally {
          setWrapping(stdout, WRAP_OFF);
        }
      });
    return { exit, suspend, stop: () => suspend(job.stop) };
  }, [exit, suspendTerminal, stdout, job]);

  // While another program has the terminal, `stop` rejects. There is then no screen to leave, so just stop.
  useEffect(() => job.onStopSignal(() => void controls.stop().catch(job.stop)), [job, controls]);
  useEffect(() => {
    setWrapping(stdout, WRAP_OFF);
    return () => setWrapping(stdout, WRAP_ON);
  }, [stdout]);
  return controls;
}

function setWrapping(stdout: NodeJS.WritableStream, mode: string): void {
  if ('isTTY' in stdout && stdout.isTTY) stdout.write(mode);
}
