// `fleetwatch next` and the `n` key go round the sessions that need the user, and visit each thing once a round.

export interface QueueStop {
  /** The session's key. */
  key: string;
  /** Differs for each request, error, concern and finish, so that a new one starts unvisited. */
  id: string;
  isWait: boolean;
}

export interface Round {
  visited: readonly string[];
  /** The session that was visited last. */
  key?: string;
}

/** Where to go from the session at `hereKey`, and the round once that is visited. `queue` has the most urgent first. */
export function nextStop<Stop extends QueueStop>(
  queue: readonly Stop[],
  round: Round,
  hereKey: string | undefined,
): { stop: Stop; round: Round } | undefined {
  const visited = new Set(round.visited);
  const [first, second] = queue.filter(({ id }) => !visited.has(id));
  let stop = first;
  if (first && first.key === hereKey) {
    // The user answered here and the agent has asked again. Leaving for a session that does not wait would put their
    // next Enter into its prompt.
    const asksAgain = first.isWait && round.key === hereKey && !second?.isWait;
    if (!asksAgain) visited.add(first.id);
    if (!asksAgain) stop = second;
  }
  if (!stop) visited.clear();
  stop ??= queue.find(({ key }) => key !== hereKey) ?? queue[0];
  if (!stop) return undefined;
  visited.add(stop.id);
  return { stop, round: { key: stop.key, visited: queue.map(({ id }) => id).filter((id) => visited.has(id)) } };
}
