// A live SQLite store: 1,000 OpenCode sessions in 600 MB, 50 of them from the last day, written by a real `sqlite3`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openCodeSession, SCHEMA } from '../test/support/opencode.mjs';
import { ONLY_REMOTE, withHost } from './remote.mjs';
import { median, repeat, report, spread, timed } from './support/figures.mjs';
import { A_ROW, fleetwatch, timeOf, withDashboard } from './support/programs.mjs';
import { environment, scratch } from './support/stores.mjs';
import { cpuShare, residentMegabytes, settled } from './support/usage.mjs';

const [SESSIONS, RECENT, TURNS, CALLS_PER_TURN] = [1000, 50, 8, 4];
/** In a real store the `event` table, which repeats every change, takes most of the space, and lies among the parts. */
const [OUTPUT_BYTES, EVENT_BYTES_PER_CALL] = [4000, 12_000];
const HOUR = 3_600_000;

function sessionSql(number) {
  const age = number < SESSIONS - RECENT ? (100 + SESSIONS - number) * HOUR : ((SESSIONS - number) * HOUR) / 5;
  const session = openCodeSession(`ses_${number}`, { at: Date.now() - age, cwd: `/work/shop${number % 7}-api` });
  const event = `INSERT INTO event VALUES (NULL, 'ses_${number}', zeroblob(${EVENT_BYTES_PER_CALL}));`;
  // Only each row's last stage is written.
  const final = (stages) => stages.slice(-3).join('');
  const call = (_, at) =>
    final(
      session.step({ tool: 'read', input: { filePath: `src/${at}.ts` }, result: { output: 'x'.repeat(OUTPUT_BYTES) } }),
    ) + event;
  const turn = (_, at) =>
    session.prompt(`Task ${at}`) +
    Array.from({ length: CALLS_PER_TURN }, call).join('') +
    final(session.step({ text: 'Done.' }));
  return session.create + Array.from({ length: TURNS }, turn).join('');
}

async function withStore(use) {
  const home = scratch();
  const path = join(home, '.local/share/opencode/opencode.db');
  mkdirSync(dirname(path), { recursive: true });
  const writer = spawn('sqlite3', [path], { stdio: ['pipe', 'pipe', 'inherit'] });
  const run = (sql) => (writer.stdin.write(`${sql}\nSELECT 'done';\n`), once(writer.stdout, 'data'));
  try {
    await run(`PRAGMA synchronous = OFF; ${SCHEMA} BEGIN;`);
    for (let number = 0; number < SESSIONS; number++) await run(sessionSql(number));
    await run('COMMIT;\n.output /dev/null\nPRAGMA journal_mode = WAL;\n.output');
    const live = openCodeSession('ses_live', { cwd: '/work/live-api' });
    await run(live.create + live.prompt('Start'));
    const say = (text) => run(`BEGIN; ${live.prompt(text)} ${live.step({ text }).join('')} COMMIT;`);
    await use(environment(home), say, statSync(path).size);
  } finally {
    writer.stdin.end();
  }
}

/** The pauses vary, so that the writes fall at every point of any timer. */
function messages(terminal, say, mark) {
  return repeat(15, async (at) => {
    await sleep(300 + ((at * 137) % 700));
    return timed(() => Promise.all([say(`${mark}${at}x`), terminal.waitFor(`${mark}${at}x`)]));
  });
}

export default async function opencode() {
  await withStore(async (env, say, bytes) => {
    report('OpenCode: the database', `${(bytes / 1e6).toFixed(0)} MB`);
    await withDashboard(fleetwatch, env, async (terminal) => {
      await terminal.waitFor(A_ROW);
      await settled(terminal.pid);
      const shown = await messages(terminal, say, 'here');
      report('OpenCode: a new message reaches the screen', spread(shown, ' ms'), '≤ 200 ms', median(shown) <= 200);
      await sleep(20_000);
      const cpu = await repeat(3, () => cpuShare(terminal.pid, 10));
      const memory = residentMegabytes(terminal.pid);
      report('OpenCode: idle CPU', spread(cpu, '%'), '≤ 0.5% of a core', median(cpu) <= 0.5);
      report('OpenCode: resident memory once settled', `${memory.toFixed(0)} MB`, '≤ 150 MB', memory <= 150);
    });
    await withHost(env, { roundTrip: 50 }, async ({ here }) => {
      const first = await repeat(3, () => {
        const start = performance.now();
        return withDashboard(ONLY_REMOTE, here(), (terminal) =>
          terminal.waitFor(A_ROW).then(() => performance.now() - start),
        );
      });
      report('OpenCode: first rows, at a 50 ms round trip', spread(first, ' ms'), '≤ 4,000 ms', median(first) <= 4000);
      await withDashboard(ONLY_REMOTE, here(), async (terminal) => {
        await terminal.waitFor(A_ROW);
        await settled(terminal.pid);
        const shown = await messages(terminal, say, 'there');
        report(
          'OpenCode: a new message, at a 50 ms round trip',
          spread(shown, ' ms'),
          '≤ 1,500 ms',
          median(shown) <= 1500,
        );
      });
    });
  });

  const env = environment(scratch());
  const status = (...flags) => timeOf([...fleetwatch, 'status', ...flags], env);
  const extra = await repeat(
    31,
    async () => (await status()) - (await status('--vendors', 'codex,claude,gemini,grok,copilot')),
  );
  report(
    '`status`: what the seven later agents add when not installed',
    spread(extra, ' ms'),
    '≤ 2 ms',
    median(extra) <= 2,
  );
}
