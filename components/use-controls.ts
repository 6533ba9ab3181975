import { useApp, useStdin, useStdout } from 'ink';
import { useCallback, useEffect, useMemo } from 'react';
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

// Presses and the wheel are reported, in xterm's SGR form. Movement is not, so an idle mouse costs nothing.
const MOUSE_ON = '\x1b[?1000h\x1b[?1006h';
const MOUSE_OFF = '\x1b[?1006l\x1b[?1000l';

// The terminal says when its window or tab gets the focus. tmux passes that on if its `focus-events` is on.
const FOCUS_ON = '\x1b[?1004h';
const FOCUS_OFF = '\x1b[?1004l';
const FOCUS_GAINED = '\x1b[I';

/** With no `onMouse`, the mouse is left to the terminal. `onReturn` is called when the user comes back from elsewhere. */
export function useControls(job: JobControl, onReturn: () => void, onMouse?: (input: string) => void): Controls {
  const { exit, suspendTerminal } = useApp();
  const { stdin } = useStdin();
  const { stdout } = useStdout();

  const onReport = useCallback(
    (input: string): void => {
      if (input.includes(FOCUS_GAINED)) onReturn();
      onMouse?.(input);
    },
    [onReturn, onMouse],
  );

  const setModes = useCallback(
    (isOurs: boolean): void => {
      const mouse = onMouse ? (isOurs ? MOUSE_ON : MOUSE_OFF) : '';
      if ('isTTY' in stdout && stdout.isTTY) stdout.write((isOurs ? WRAP_OFF + FOCUS_ON : WRAP_ON + FOCUS_OFF) + mouse);
      // Ink drops these reports, so they are read beside it. A listener left on would take another program's keys.
      stdin.off('data', onReport);
      if (isOurs) stdin.prependListener('data', onReport);
    },
    [stdin, stdout, onMouse, onReport],
  );

  const controls = useMemo((): Controls => {
    const suspend = (away: () => void | Promise<void>): Promise<void> =>
      suspendTerminal(async () => {
        setModes(false);
        try {
          await away();
        } finally {
          setModes(true);
          onReturn();
        }
      });
    return { exit, suspend, stop: () => suspend(job.stop) };
  }, [exit, suspendTerminal, setModes, onReturn, job]);

  // While another program has the terminal, `stop` rejects. There is then no screen to leave, so just stop.
  useEffect(() => job.onStopSignal(() => void controls.stop().catch(job.stop)), [job, controls]);
  useEffect(() => {
    setModes(true);
    return () => setModes(false);
  }, [setModes]);
  return controls;
}
