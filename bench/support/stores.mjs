// The histories that are measured against, made once a run in a temporary folder.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const OPTIONS = {
  usual: [],
  large: ['--sessions=20000', '--recent=500', '--megabytes=4000'],
  huge: [],
};
const HUGE_BYTES = 2e9;

const root = mkdtempSync(join(tmpdir(), 'fleetwatch-bench-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));
const made = new Map();

export const scratch = () => mkdtempSync(join(root, 'scratch-'));

/** A home with a store: the `usual` one, a `large` one, or the usual one with a `huge` transcript. */
export function store(size) {
  if (made.has(size)) return made.get(size);
  const home = join(root, size);
  execFileSync(process.execPath, [join(import.meta.dirname, '../make-store.mjs'), home, ...OPTIONS[size]]);
  // With these folders there, no process means no agent.
  for (const folder of ['.codex/thread-writer-locks', '.claude/sessions']) mkdirSync(join(home, folder));
  if (size === 'huge') inflate(transcripts(home).sort((a, b) => b.size - a.size)[0].path);
  // Writing the store back to disk would compete with what is measured.
  execFileSync('sync');
  made.set(size, home);
  return home;
}

/** Newest first. */
export function transcripts(home) {
  return readdirSync(home, { recursive: true })
    .filter((path) => path.endsWith('.jsonl'))
    .map((path) => Object.assign(statSync(join(home, path)), { path: join(home, path) }))
    .sort((a, b) => b.mtimeMs - a.mtimeMs);
}

function inflate(path) {
  const bytes = readFileSync(path);
  const turns = bytes.subarray(bytes.indexOf('\n') + 1);
  for (let size = bytes.length; size < HUGE_BYTES; size += turns.length) appendFileSync(path, turns);
}

/** An environment that sees only this home, with an empty cache. */
export function environment(home) {
  const own = scratch();
  const { PATH } = process.env;
  return { PATH, HOME: home, LANG: 'C.UTF-8', XDG_CACHE_HOME: own, XDG_STATE_HOME: own, TMUX_TMPDIR: own };
}
