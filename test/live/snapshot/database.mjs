// A snapshot holds an SQLite database as the SQL that makes it, and only its tables of sessions: others hold login tokens.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const KEPT_TABLES = new Set(['session', 'message', 'part', 'sessions', 'messages', 'usage_ledger', 'todos']);

export const isDatabase = (path) => path.endsWith('.db');

/** Works on a copy, so that the agent's own files are neither locked nor changed. */
export function dump(path) {
  const folder = mkdtempSync(join(tmpdir(), 'dump-'));
  const sqlite = (...commands) => execFileSync('sqlite3', [join(folder, 'db'), ...commands], { encoding: 'utf8' });
  try {
    for (const suffix of ['', '-wal'])
      if (existsSync(path + suffix)) copyFileSync(path + suffix, join(folder, `db${suffix}`));
    const tables = sqlite("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'").split(
      '\n',
    );
    const drops = tables.filter((name) => name && !KEPT_TABLES.has(name)).map((name) => `DROP TABLE "${name}"`);
    return sqlite(...drops, '.dump --preserve-rowids --nosys');
  } finally {
    rmSync(folder, { recursive: true });
  }
}
