import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { progressBar } from '../../../src/view/audit/progress.ts';
import { createWorld } from '../../cli/world.ts';
import { rollout, threadId } from '../../support/rollout.ts';
import { lacks, startSshd } from '../../support/sshd.mjs';

const DAY = 86_400_000;
const bytes = (count) => 'x'.repeat(count);

async function figures(world, args, env) {
  const { status, stdout, stderr } = await world.run(['audit', '--json', ...args], env);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return JSON.parse(stdout);
}

describe('on a generated store', () => {
  function store(seed) {
    const world = createWorld();
    const size = ['--sessions', '12', '--recent', '4', '--megabytes', '2', '--seed', `${seed}`];
    const script = join(import.meta.dirname, '../../../bench/make-store.mjs');
    const truth = JSON.parse(execFileSync(process.execPath, [script, world.home, ...size], { encoding: 'utf8' }));
    return { world, truth };
  }

  function expectTruth(report, { sessions, readCalls, topReads, vendors: { codex, claude } }) {
    expect(report).toMatchObject({
      sessions,
      sessions_by_vendor: { codex: codex.sessions, claude: claude.sessions },
      exec_calls: codex.toolCalls + claude.toolCalls,
      read_calls: readCalls,
      file_reads: readCalls,
    });
    expect(report.top_reread_files.slice(0, 5)).toEqual(topReads.map(({ file, count }) => [file, count]));
  }

  test.each([1, 2, 3])('the totals are the truth of seed %i, from the cache too', async (seed) => {
    const { world, truth } = store(seed);
    const first = await figures(world, ['--since', 'all']);
    expectTruth(first, truth);
    expect(await figures(world, ['--since', 'all'])).toEqual(first);
  });

  test.skipIf(lacks('ssh', 'sshd'))('the totals are the truth over SSH', async () => {
    const { world, truth } = store(4);
    const host = await startSshd({ home: world.home });
    onTestFinished(host.stop);
    const args = ['--since', 'all', '--no-local', '--host', 'box'];
    const report = await figures(createWorld(), args, { PATH: host.env.PATH });
    expectTruth(report, truth);
    expect(report.hosts).toEqual(['box']);
  });
});

describe('on two sessions', () => {
  function twoSessions() {
    const world = createWorld();
    const save = (session) => world.write(rollout(session).path, rollout(session).text);
    const cart = ["sed -n '1,80p' cart.ts", bytes(3000)];
    const commands = [
      ...Array(6).fill(cart),
      ['cat "$F"', bytes(10)],
      ['npm test', bytes(990), 1],
      ['cat tax.ts', bytes(1000)],
    ];
    const recent = save({ id: threadId(1), commands });
    const old = save({ id: threadId(2), cwd: '/src/blog', at: Date.now() - 40 * DAY, commands: [['cat a.md', 'é']] });
    return { world, recent, old };
  }

  test('every figure is right', async () => {
    expect(await figures(twoSessions().world, ['--unclear'])).toMatchObject({
      sessions: 1,
      exec_calls: 9,
      calls_by_category: { read: 8, 'build/test': 1, git: 0 },
      bytes_by_category: { read: 19_010, 'build/test': 990 },
      total_output_bytes: 20_000,
      read_calls: 7,
      read_bytes: 19_000,
      reads_partial: 6,
      rereads_same_path: 5,
      distinct_files_read: 2,
      reads_over_floor: 6,
      read_size_p50: 3000,
      read_size_p90: 3000,
      top_reread_files: [['/src/shop/cart.ts', 6]],
      reads_by_cause: { first_read: 2, new_lines: 0, changed: 0, repeat_after_compaction: 0, repeat_in_context: 5 },
      repeat_bytes: 15_000,
      repeat_tokens: 3750,
      unclear_calls: 1,
      unclear_commands: [['cat "$F"', 1]],
    });
  });

  test('the text says the same', async () => {
    const { stdout } = await twoSessions().world.run(['audit']);
    expect(stdout.replace(/\d+ \w{3}(?= ·)/, 'DAY')).toBe(`Read audit, DAY · 1 session (codex 1) · local

79% of what your agents read was a repeat of lines they had already read, unchanged:
15 KB of 19 KB, about 3.8k tokens (estimated at 4 bytes a token).

TOOL OUTPUT                        CALLS     SIZE  SHARE
  file reads                           8    19 KB    95%  ██████████████████████████████
  builds and tests                     1    990 B     5%  ██

WHY EACH FILE WAS READ             READS     SIZE  SHARE
  first read                           2     4 KB    21%  ████████
  lines not read before                0      0 B     0%
  changed since the last read          0      0 B     0%
  repeat, after a compaction           0      0 B     0%
  repeat, still in context             5    15 KB    79%  ░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░

MOST REPEATED FILES                              READS  REPEATS  REPEATED  SESSIONS  HOTTEST LINES
  shop/cart.ts                                       6        5     15 KB         1  1-80

WORTH A LOOK
  shop/cart.ts   one session made all of its 5 repeats: fleetwatch show ${threadId(1)}

Not counted: 1 shell command whose target file was unclear (--unclear lists them).
`);
  });

  test('--since, --project and --vendors choose the sessions', async () => {
    const { world } = twoSessions();
    expect(await figures(world, ['--since', 'all'])).toMatchObject({ sessions: 2 });
    expect(await figures(world, ['--since', 'all', '--project', 'Blog'])).toMatchObject({ sessions: 1, read_bytes: 2 });
    expect(await figures(world, ['--vendors', 'claude'])).toMatchObject({ sessions: 0, read_size_p50: null });
    expect((await world.run(['audit', '--project', 'shoq'])).stderr).toMatch(/"shoq".* shop\n$/);
  });

  test('named files count once, and at any age unless --since is given', async () => {
    const { world, old } = twoSessions();
    expect(await figures(world, [old])).toMatchObject({ sessions: 1, read_bytes: 2 });
    expect(await figures(world, ['.codex', old])).toMatchObject({ sessions: 2 });
    expect(await figures(world, ['.codex', '--since', '7d'])).toMatchObject({ sessions: 1 });
  });

  test('a bad path is named, and hides no other', async () => {
    const { world, recent } = twoSessions();
    const stderr = `fleetwatch: ${world.home}/gone: no such file or folder\n`;
    expect(await world.run(['audit', 'gone'])).toEqual({ status: 2, stdout: '', stderr });
    expect(await world.run(['audit', 'gone', recent])).toEqual({
      status: 2,
      stdout: expect.stringContaining('79%'),
      stderr,
    });
  });

  test('a host that is down is named, and the rest is reported', async () => {
    const { world } = twoSessions();
    world.refuseSsh();
    const { status, stdout, stderr } = await world.run(['audit', '--host', 'box', '--json']);
    expect([status, JSON.parse(stdout).hosts]).toEqual([3, ['local']]);
    expect(stderr).toContain('box is down');
  });
});

test('no control character in a path or a command reaches the output', async () => {
  const world = createWorld();
  const odd = "cat 'a\u001b]52;c;aGk=\u0007\u009b31m\u202e'";
  const { path, text } = rollout({ id: threadId(1), commands: [[odd, 'x'], [odd, 'x'], [`${odd} $F`]] });
  world.write(path, text);
  for (const flags of [[], ['--json']]) {
    const { stdout } = await world.run(['audit', '--unclear', ...flags]);
    expect(stdout).toContain('shop/a');
    expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
});

test('the progress bar shows on a terminal once the work is long, and leaves nothing behind', () => {
  function drawn(isTTY, duration) {
    const written = [];
    let time = 0;
    const bar = progressBar({ isTTY, write: (text) => written.push(text) }, () => time);
    time += duration;
    bar.update(1e6, 4e6);
    bar.clear();
    return written;
  }
  expect(drawn(true, 600)).toEqual([`\r\u001b[KReading ${'█'.repeat(6)}${'░'.repeat(18)} 1 MB of 4 MB`, '\r\u001b[K']);
  expect([drawn(true, 100), drawn(false, 600)]).toEqual([[], []]);
});
