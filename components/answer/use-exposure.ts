import { useEffect, useLayoutEffect } from 'react';
import type { ScreenPlan } from '../screen.ts';
import type { DashboardStore } from '../store.ts';
import { requestInSight } from './sight.ts';

/** Within the half second, but late enough that moving down the list asks tmux nothing. */
const FIRST_CHECK_MS = 250;
/** Each check starts a process, so they stop after a minute. From then on, it takes a key to show that the user is back. */
const RECHECK_MS = 1000;
const MAX_CHECKS = 60;

/** Tells the guard what each frame shows of a request, and whether that frame is in a tmux window that nobody can see. */
export function useExposure({ answering: { exposure }, services }: DashboardStore, screen: ScreenPlan): void {
  const sight = requestInSight(screen);
  useLayoutEffect(() => exposure.note(sight, services.now()));

  const { answerId, drawing } = sight ?? {};
  useEffect(() => {
    // A popup has no window, and is always on top.
    if (answerId === undefined || services.popup) return undefined;
    let timer: NodeJS.Timeout | undefined = setTimeout(() => void check(1), FIRST_CHECK_MS);
    async function check(count: number): Promise<void> {
      const isHidden = await services.panes.isOwnPaneHidden();
      if (!timer) return;
      exposure.noteHidden(isHidden, services.now());
      if (isHidden && count < MAX_CHECKS) timer = setTimeout(() => void check(count + 1), RECHECK_MS);
    }
    return () => {
      clearTimeout(timer);
      timer = undefined;
    };
  }, [answerId, drawing, exposure, services]);
}
