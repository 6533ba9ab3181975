// One database holds every session. `messages` and `usage_ledger` are appended to, until a compaction or an edit of the
// conversation removes a session's messages and inserts them again.
import type { Machine } from '../../machine/source/source.ts';
import { asNumber, asObject, asText, asTime, parseJson } from '../../store/json.ts';
import type { Queries } from '../../store/sqlite/database.ts';
import { type DatabaseLayout, type ListedSession, storedRow } from '../../store/sqlite/store.ts';
import { type RecordBatch, Rewritten, type StoredRecord } from '../../store/store.ts';

const ROWS_PER_BATCH = 200;
/** Times are in whole seconds, so the latest sessions are told apart by their last rows too. */
const PROBED_SESSIONS = 64;

/** The ids of the last rows that were given. */
interface GooseCursor {
  message: number;
  usage: number;
  /** Only the one message that a timeline entry came from is wanted. */
  isSingle?: boolean;
}

export function home({ home: userHome, env }: Pick<Machine, 'home' | 'env'>): string {
  return env.GOOSE_PATH_ROOT
    ? `${env.GOOSE_PATH_ROOT}/data`
    : `${env.XDG_DATA_HOME || `${userHome}/.local/share`}/goose`;
}

export const layout: DatabaseLayout<GooseCursor> = {
  path: 'sessions/sessions.db',
  sessions,
  read,
  cursorAt: (id) => ({ message: id - 1, usage: 0, isSingle: true }),
};

function sessions(sql: Queries): ListedSession[] {
  const parent = sql.columns('sessions').has('parent_session_id') ? 'parent_session_id' : 'NULL';
  const columns = `id, updated_at, ${parent} AS parent, octet_length(extension_data) || ' ' || total_tokens || name AS rest`;
  const listed = sql.scan('sessions', columns).map((row) => {
    const modifiedAt = timeOf(row.updated_at) ?? 0;
    return {
      id: asText(row.id) ?? '',
      parent: asText(row.parent),
      modifiedAt,
      revision: `${modifiedAt} ${asText(row.rest)}`,
    };
  });
  const probed = listed.sort((a, b) => b.modifiedAt - a.modifiedAt).slice(0, PROBED_SESSIONS);
  for (const table of hasLedger(sql) ? ['messages', 'usage_ledger'] : ['messages']) {
    const lasts = sql.each(
      `SELECT max(id) AS id FROM ${table} WHERE session_id = ?`,
      probed.map(({ id }) => [id]),
    );
    for (const [at, session] of probed.entries()) session.revision += ` ${asNumber(lasts[at]?.[0]?.id)}`;
  }
  return listed;
}

function read(
  sql: Queries,
  id: string,
  after: GooseCursor = { message: 0, usage: 0 },
): RecordBatch<GooseCursor> & { hasMore: boolean } {
  const keysIn = (table: string, from: number, most: number): ReturnType<Queries['all']> =>
    sql.all(`SELECT id AS rowid FROM ${table} WHERE session_id = ? AND id >= ? ORDER BY id LIMIT ?`, id, from, most);
  const keys = after.isSingle
    ? keysIn('messages', after.message + 1, 1)
    : keysIn('messages', after.message, ROWS_PER_BATCH);
  if (!after.isSingle && after.message > 0 && keys[0]?.rowid !== after.message) throw new Rewritten();
  const hasMore = keys.length === ROWS_PER_BATCH;
  const [[session = {}] = [], messages = [], usage = []] = sql.together(
    () => sql.all('SELECT * FROM sessions WHERE id = ?', id),
    () =>
      sql.byRowid(
        'messages',
        '*',
        keys.filter(({ rowid }) => rowid !== after.message),
      ),
    () =>
      hasMore || after.isSingle || !hasLedger(sql)
        ? []
        : sql.byRowid('usage_ledger', '*', keysIn('usage_ledger', after.usage + 1, -1)),
  );

  // The session's row also holds the settings of its extensions, with their keys. Only these fields leave the store.
  const { name, description, working_dir, session_type, parent_session_id, goose_mode, total_tokens } = session;
  const { model_name, context_limit } = asObject(parseJson(asText(session.model_config_json)));
  const about = {
    name,
    description,
    working_dir,
    session_type,
    parent_session_id,
    goose_mode,
    model_name,
    context_limit,
  };
  const totals = { input_tokens: session.accumulated_input_tokens, output_tokens: session.accumulated_output_tokens };
  const records: StoredRecord[] = [
    { offset: 0, length: 0, record: { kind: 'session', ...about, at: timeOf(session.created_at) } },
    ...messages.map(({ rowid, content_json, role, created_timestamp, metadata_json }) => {
      const metadata = parseJson(asText(metadata_json));
      return storedRow(asNumber(rowid) ?? 0, content_json, { kind: 'message', role, created_timestamp, metadata });
    }),
    ...usage.map((row) => ({ offset: 0, length: 0, record: { kind: 'usage', ...row } })),
    { offset: 0, length: 0, record: { kind: 'totals', total_tokens, ...(!hasLedger(sql) && totals) } },
  ];
  const cursor = {
    message: asNumber(keys.at(-1)?.rowid) ?? after.message,
    usage: asNumber(usage.at(-1)?.rowid) ?? after.usage,
  };
  return { records, cursor, hasMore };
}

/** Older versions keep only each session's totals. */
function hasLedger(sql: Queries): boolean {
  return sql.columns('usage_ledger').size > 0;
}

/** `2026-12-01 10:00:00` in UTC, or in sessions imported from older versions an ISO date. */
function timeOf(value: unknown): number | undefined {
  return asTime(asText(value)?.replace(/^(\S+) ([\d:.]+)$/, '$1T$2Z'));
}
