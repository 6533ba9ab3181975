// The page layer against a real `sqlite3` that writes while it reads.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { watchFleet } from '../../src/fleet/open.ts';
import { localSource } from '../../src/machine/source/local.ts';
import { MemorySource } from '../../src/machine/source/memory.ts';
import { sshTransport } from '../../src/machine/transports/ssh.ts';
import { toRows } from '../../src/session/row.ts';
import { Database } from '../../src/store/sqlite/database.ts';
import { Unreadable } from '../../src/store/store.ts';
import { disk, PATIENTLY, sourceFor, temporaryFolder } from '../machine/source/machines.ts';
import { optionsFor } from '../support/fleet.ts';
import { openCodeSession, SCHEMA } from '../support/opencode.mjs';
import { databaseOf } from '../support/sqlite.ts';
import { lacks, shellHost } from '../support/sshd.mjs';

const ACCOUNTS = 300;
const READS = Number(process.env.STRESS_READS ?? 150);
/** Every commit keeps the sum of the amounts at 0, and the sum of the moves at twice the tally. */
const BANK = `
  CREATE TABLE account (id INTEGER PRIMARY KEY, amount, moves, padding);
  CREATE TABLE tally (commits);
  INSERT INTO tally VALUES (0);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${ACCOUNTS})
  INSERT INTO account SELECT i, 0, 0, hex(randomblob(iif(i % 50, 200, 9000))) FROM n;`;
const move = (id, amount) =>
  `UPDATE account SET amount = amount + ${amount}, moves = moves + 1 WHERE id = ${1 + (id % ACCOUNTS)};`;
const transfer = (at) =>
  `BEGIN; ${move(at * 7, at)} ${move(at * 131, -at)} UPDATE tally SET commits = commits + 1; COMMIT;\n`;

function audit(sql) {
  const accounts = sql.scan('account', 'amount, moves, length(padding) AS size');
  const sum = (column) => accounts.reduce((total, row) => total + row[column], 0);
  const [{ commits }] = sql.all('SELECT commits FROM tally');
  return { commits, isWhole: accounts.length === ACCOUNTS && sum('amount') === 0 && sum('moves') === 2 * commits };
}

function newBank(settings) {
  const path = `${temporaryFolder()}/bank.db`;
  execFileSync('sqlite3', [path], { input: `${settings} ${BANK}` });
  return path;
}

/** A `sqlite3` that stays open. `run` resolves once its statements are done. */
function openWriter(path) {
  const child = spawn('sqlite3', [path], { stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await closed;
  });
  child.stdin.on('error', () => {});
  async function run(sql) {
    child.stdin.write(`.output /dev/null\n${sql}\n.output\nSELECT 'done';\n`);
    await once(child.stdout, 'data');
  }
  return { child, run };
}

/** What else a writer does, besides commits. */
const upheavals = (path) => [
  'PRAGMA wal_checkpoint(PASSIVE);',
  'PRAGMA wal_checkpoint(RESTART);',
  'PRAGMA wal_checkpoint(TRUNCATE);',
  'PRAGMA cache_size = 2; BEGIN; UPDATE account SET amount = 1; ROLLBACK; PRAGMA cache_size = 500;',
  `.open ${path}`,
  'VACUUM;',
];

describe.skipIf(lacks('sqlite3'))('a live database', () => {
  test(
    'gives no wrong read while a writer commits, checkpoints, restarts its log and reopens',
    { timeout: 600_000 },
    async () => {
      const path = newBank('PRAGMA journal_mode = WAL;');
      const { child } = openWriter(path);
      const others = upheavals(path);
      function* script() {
        yield '.output /dev/null\n';
        for (let at = 1; ; at++) {
          yield transfer(at);
          if (at % 25 === 0) yield `${others[(at / 25) % others.length]}\n`;
          if (at % 10 === 0) yield '.shell sleep 0.01\n';
        }
      }
      Readable.from(script()).pipe(child.stdin);

      const database = new Database(localSource({}), path);
      const seen = [];
      while (seen.length < READS || seen.at(-1).commits < 25 * others.length * 2) {
        await nextTurn();
        await database.refresh();
        seen.push(await database.read(audit));
      }
      expect(seen.filter(({ isWhole }) => !isWhole)).toEqual([]);
      expect(seen.filter(({ commits }, at) => commits < (seen[at - 1]?.commits ?? 0))).toEqual([]);
    },
  );

  // A race is seldom lost by chance, so here the writer acts between the reader's calls, at every point in turn.
  test.for([
    ['WAL', 'directly'],
    ['DELETE', 'directly'],
    ['WAL', 'through a shell'],
  ])('in %s mode, read %s, gives no wrong read wherever a write falls', { timeout: 120_000 }, async ([mode, way]) => {
    const path = newBank(`PRAGMA journal_mode = ${mode};`);
    const writer = openWriter(path);
    const source = way === 'directly' ? localSource({}) : sourceFor(shellHost({ home: '/' }));
    await source.connect();
    let commits = 0;
    const transfers = (count) => Array.from({ length: count }, () => transfer(++commits)).join('');
    for (const upheaval of upheavals(path).filter((_, at) => mode === 'WAL' || at > 3))
      for (let point = 1; point <= 9; point++) {
        await writer.run(`PRAGMA synchronous = OFF; PRAGMA wal_checkpoint(RESTART); ${transfers(point % 2 ? 2 : 15)}`);
        const least = commits;
        let calls = 0;
        const read = async (ranges) => {
          if (++calls === point) await writer.run(`${transfers(5)}${upheaval}\n${transfers(3)}`);
          return source.read(ranges);
        };
        const found = await new Database({ read, stat: (paths) => source.stat(paths) }, path).read(audit);
        expect({ upheaval, point, isWhole: found.isWhole, isFresh: found.commits >= least }).toEqual({
          upheaval,
          point,
          isWhole: true,
          isFresh: true,
        });
      }
  });

  test.for([512, 4096, 65_536])(
    'with pages of %d bytes, a log is read with no index, a stale one, or a torn end',
    async (size) => {
      const path = newBank(`PRAGMA page_size = ${size}; PRAGMA journal_mode = WAL;`);
      const writer = openWriter(path);
      await writer.run(`PRAGMA wal_autocheckpoint = 0; ${transfer(1)}`);
      const staleIndex = readFileSync(`${path}-shm`);
      await writer.run(Array.from({ length: 30 }, (_, at) => transfer(at)).join(''));
      const [main, log] = [readFileSync(path), readFileSync(`${path}-wal`)];
      const commitsWith = async (files) => {
        const source = new MemorySource();
        for (const [suffix, bytes] of Object.entries({ '': main, ...files })) source.write(`/bank.db${suffix}`, bytes);
        return new Database(source, '/bank.db').read(audit);
      };
      expect(await commitsWith({ '-wal': log })).toEqual({ commits: 31, isWhole: true });
      expect(await commitsWith({ '-wal': log, '-shm': staleIndex })).toEqual({ commits: 31, isWhole: true });
      expect(await commitsWith({ '-wal': log.subarray(0, -9) })).toEqual({ commits: 30, isWhole: true });
    },
  );

  test("on a remote host, an agent's session is listed and followed through a restart of the log", async () => {
    const home = temporaryFolder();
    disk.makeFolder(`${home}/.local/share/opencode`);
    const writer = openWriter(`${home}/.local/share/opencode/opencode.db`);
    const session = openCodeSession('ses_a');
    const turn = (number) => session.prompt(`Question ${number}`) + session.step({ text: `Answer ${number}` }).join('');
    await writer.run(
      `PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; ${SCHEMA} ${session.create} ${turn(1)} ${turn(2)}`,
    );
    const host = shellHost({ home });
    const hosts = [{ name: 'devbox', source: sourceFor(host), transport: sshTransport('devbox') }];
    const fleet = watchFleet(optionsFor(undefined, { hosts }));
    onTestFinished(() => fleet.close());
    const shows = (turns) =>
      expect
        .poll(() => toRows(fleet.state().sessions), PATIENTLY)
        .toMatchObject([{ last_agent: `Answer ${turns}`, tokens: { input: turns * 1200 } }]);
    await shows(2);
    await writer.run(turn(3));
    await shows(3);
    await writer.run(`PRAGMA wal_checkpoint(RESTART); ${turn(4)}`);
    await shows(4);
  }, 120_000);

  test('is left as it was found', async () => {
    const path = newBank('PRAGMA journal_mode = WAL;');
    copyFileSync(path, `${path}.before`);
    await new Database(localSource({}), path).read(audit);
    expect(readFileSync(path).equals(readFileSync(`${path}.before`))).toBe(true);
    expect(['-wal', '-shm'].filter((suffix) => existsSync(path + suffix))).toEqual([]);
  });
});

test('a damaged database gives rows or a plain error, and never a crash or a hang', async () => {
  const bytes = await databaseOf(BANK);
  // Most of a page is values, so the damage is aimed at the headers and cell pointers.
  const spot = fc.tuple(fc.nat({ max: bytes.length / 4096 - 1 }), fc.nat({ max: 130 }), fc.nat({ max: 255 }));
  const outcomes = new Set();
  const property = fc.asyncProperty(
    fc.array(spot, { minLength: 1, maxLength: 30 }),
    fc.boolean(),
    async (spots, isCut) => {
      const damaged = Buffer.from(bytes.subarray(0, isCut ? spots[0][0] * 4096 + spots[0][1] : undefined));
      for (const [page, offset, value] of spots) damaged[page * 4096 + offset] = value;
      const source = new MemorySource();
      source.write('/bank.db', damaged);
      const database = new Database(source, '/bank.db');
      const outcome = await database.read((sql) => sql.scan('account', 'amount, padding')).catch((error) => error);
      await database.close();
      outcomes.add(outcome.constructor);
    },
  );
  await fc.assert(property, { numRuns: 150, seed: 20 });
  expect(outcomes).toEqual(new Set([Array, Unreadable]));
});
