import { Unreachable, type Machine } from '../source.ts';
import type { Link } from './link.ts';
import { MAX_SLICE_BYTES } from './slicer.ts';

/** A smaller difference cannot be told from the link's delay and `date`'s whole seconds. */
const MIN_CLOCK_OFFSET_MS = 1500;

const TOOLS = ['date', 'dd', 'env', 'find', 'head', 'id', 'sed', 'sleep', 'stat', 'tail', 'uname'];
const MISSING_TOOLS = `for fw_tool in ${TOOLS.join(' ')}; do command -v $fw_tool >/dev/null || echo $fw_tool; done`;

// `env` gives only the names, since a value may hold a line that looks like another variable.
const ENVIRONMENT = `env | while IFS== read -r fw_name fw_rest; do
  case $fw_name in '' | [0-9]* | *[!A-Za-z0-9_]*) continue ;; esac
  eval "fw_is_set=\\\${$fw_name+yes} fw_value=\\$$fw_name"
  [ "$fw_is_set" ] && printf '%s=%s\\000' "$fw_name" "$fw_value"
done`;

/** Learns about the machine in one round trip, or two if its clock is off. */
export async function describeMachine(link: Link, now: () => number): Promise<Machine> {
  const text = async (script: string): Promise<string> =>
    (await link.request(`fw_out=$(${script})`)).body.toString().trim();
  // Without `dd` no bytes can be sent, so the answer about tools must not wait for the others.
  const missing = text(MISSING_TOOLS).then((names) => {
    if (names) throw new Unreachable('no-shell', `its PATH has no ${names.split('\n').join(', ')}`);
  });
  const [, environment, platform, uid, start, clockOffset] = await Promise.all([
    missing,
    link.requestBytes(ENVIRONMENT).then(String),
    text('uname -s'),
    text('id -u'),
    text('cd && pwd'),
    measureClockOffset(async () => parseDate(await text('date +%s.%N')), now),
  ]);

  const env = parseEnvironment(environment);
  const home = env.HOME || start;
  return { platform: platform.toLowerCase(), uid: Number(uid), home, env, clockOffset, readSize: MAX_SLICE_BYTES };
}

function parseEnvironment(text: string): Machine['env'] {
  const variables = text.split('\0').filter(Boolean);
  return Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/s, 2) as [string, string]));
}

/** A reply that comes late looks like a slow clock. So an offset is measured again, and only what no delay explains counts. */
async function measureClockOffset(timeThere: () => Promise<number>, now: () => number): Promise<number> {
  if (Math.abs((await timeThere()) - now()) < MIN_CLOCK_OFFSET_MS) return 0;
  const askedAt = now();
  const there = await timeThere();
  const offset = there - Math.min(Math.max(there, askedAt), now());
  return Math.abs(offset) >= MIN_CLOCK_OFFSET_MS ? Math.round(offset / 1000) * 1000 : 0;
}

function parseDate(date: string): number {
  // Where `%N` is unknown, the middle of the second is the best guess.
  return 1000 * (/^\d+\.\d{9}$/.test(date) ? Number(date) : Number.parseInt(date) + 0.5);
}
