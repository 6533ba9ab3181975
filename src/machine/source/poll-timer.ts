/** The ms between routine looks. Just under a second, which leaves time to show what one finds within a second. */
export const POLL_INTERVAL_MS = 900;

/**
 * The ms until the next multiple of `period`. Waking costs more than a quiet look does, here and on a remote host, so
 * all routine looks keep in step.
 */
export function msUntilNextPoll(period = POLL_INTERVAL_MS): number {
  // A timer may fire a little early, and must not then fire again at once.
  const margin = period / 10;
  return period + margin - ((performance.now() + margin) % period);
}

/** Calls `look` on every beat, until the returned function is called. */
export function everyPoll(look: () => void): () => void {
  let timer = setTimeout(beat, msUntilNextPoll());
  function beat(): void {
    timer = setTimeout(beat, msUntilNextPoll());
    look();
  }
  return () => clearTimeout(timer);
}
