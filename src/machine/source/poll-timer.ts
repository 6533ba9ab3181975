/** Just under a second, which leaves time to show what a poll finds within a second. */
export const POLL_INTERVAL_MS = 900;
/** Node fires a longer timer at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Waking costs more than a quiet poll does, here and on a remote host, so all polls fall on multiples of one period. */
export function msUntilNextPoll(period = POLL_INTERVAL_MS): number {
  // A timer may fire a little early, and must not then fire again at once.
  const margin = period / 10;
  return Math.min(MAX_TIMER_MS, period + margin - ((performance.now() + margin) % period));
}

/** Calls `poll` at each poll time, until the returned function is called. */
export function everyPoll(poll: () => void, { ref = true } = {}): () => void {
  let timer: NodeJS.Timeout;
  function schedule(): void {
    timer = setTimeout(() => (schedule(), poll()), msUntilNextPoll());
    if (!ref) timer.unref();
  }
  schedule();
  return () => clearTimeout(timer);
}
