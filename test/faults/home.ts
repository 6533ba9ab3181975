import { createWorld, eventually } from '../cli/world.ts';
import { jsonLines } from '../support/fleet.ts';
import { rollout, threadId } from '../support/rollout.ts';

export const record = (type, payload) => jsonLines([{ timestamp: new Date().toISOString(), type, payload }]);
export const said = (message) => record('event_msg', { type: 'user_message', message });

/** A home with two Codex sessions: one to do harm to, and a bystander that must never suffer for it. */
export function createHome() {
  const world = createWorld();
  const [victim, bystander] = [1, 2].map((digit) => {
    const id = threadId(digit);
    const { path, text } = rollout({ id });
    return { id, path, text, file: world.write(path, text) };
  });

  /** Runs `--json --follow` until the test ends. `latest` polls the last line about a session. */
  async function follow() {
    const running = world.start(['--json', '--follow']);
    const rows = () => running.lines().map((line) => JSON.parse(line));
    const latest = ({ id }) => eventually(() => rows().findLast((row) => row.session_id === id));
    await latest(victim).toMatchObject({ state: 'idle', last_user: 'Fix the cart' });
    return { ...running, latest };
  }
  return { ...world, victim, bystander, follow };
}
