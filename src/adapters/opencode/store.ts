// One database holds every session: a `message` row for each prompt and each model request, and its `part` rows. Both
// are updated in place as the work goes on. The same file holds login tokens, in tables that nothing here names.
import { asNumber, asObject, asText, type Json } from '../../store/json.ts';
import type { Queries } from '../../store/sqlite/database.ts';
import { type DatabaseLayout, type ListedSession, storedRow } from '../../store/sqlite/store.ts';
import { type RecordBatch, Rewritten, type StoredRecord } from '../../store/store.ts';
import { stageOf } from './records/index.ts';

const MESSAGES_PER_BATCH = 100;
/** A part can change while its session's row does not, so the latest sessions' last parts are looked at on every change. */
const PROBED_WITHIN_MS = 12 * 3_600_000;
const MAX_PROBED_SESSIONS = 128;
const PROBE = `
  SELECT max(max(last.time_updated, coalesce(part.time_updated, 0))) AS at,
    count(*) || ' ' || (total(octet_length(part.data)) + total(last.size)) AS size
  FROM (SELECT id, time_updated, octet_length(data) AS size FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 2) AS last
  LEFT JOIN part ON part.message_id = last.id`;

export interface OpenCodeCursor {
  /** The time and id of the first message that may still change. */
  from?: [number, string];
  /** The stage at which each row from there on was last given. */
  stages?: Record<string, string>;
  /** In place of the above: the one part that a timeline entry came from. */
  part?: number;
  /** In place of the above: start this many messages before the end. */
  last?: number;
}

export function layoutOf(path: string): DatabaseLayout<OpenCodeCursor> {
  return { path, sessions, warning, read, cursorAt: (part) => ({ part }), tail: { last: 2 } };
}

function sessions(sql: Queries): ListedSession[] {
  const listed = sql.scan('session', 'id, parent_id, time_updated').map(({ id, parent_id, time_updated }) => {
    const modifiedAt = asNumber(time_updated) ?? 0;
    return { id: asText(id) ?? '', parent: asText(parent_id), modifiedAt, revision: String(modifiedAt) };
  });
  listed.sort((a, b) => b.modifiedAt - a.modifiedAt);
  const [lastMessage] = sql.all('SELECT max(rowid) AS rowid FROM message');
  const lastRowids = Array.from({ length: 8 }, (_, back) => ({ rowid: (asNumber(lastMessage?.rowid) ?? 0) - back }));
  const lastWritten = new Set(sql.byRowid('message', 'session_id', lastRowids).map((row) => row.session_id));
  const from = (listed[0]?.modifiedAt ?? 0) - PROBED_WITHIN_MS;
  const probed = listed.filter(
    ({ id, modifiedAt }, at) => lastWritten.has(id) || (at < MAX_PROBED_SESSIONS && modifiedAt > from),
  );
  const probes = sql.each(
    PROBE,
    probed.map(({ id }) => [id]),
  );
  for (const [index, session] of probed.entries()) {
    const [at, size] = [asNumber(probes[index]?.[0]?.at), asText(probes[index]?.[0]?.size)];
    session.revision += ` ${at} ${size}`;
    session.modifiedAt = Math.max(session.modifiedAt, at ?? 0);
  }
  return listed;
}

/** OpenCode 2 writes to other tables of the same file, and leaves these as they were. */
function warning(sql: Queries): string | undefined {
  const hasRows = (table: string): boolean =>
    sql.columns(table).size > 0 && sql.all(`SELECT 1 FROM ${table} LIMIT 1`).length > 0;
  const isNewer = hasRows('session_v2') || (!hasRows('message') && hasRows('session_message'));
  return isNewer ? 'the sessions of a newer version, in the table session_message, are not shown' : undefined;
}

function read(
  sql: Queries,
  id: string,
  cursor: OpenCodeCursor = {},
): RecordBatch<OpenCodeCursor> & { hasMore: boolean } {
  if (cursor.part !== undefined) return { records: readPart(sql, cursor.part), cursor, hasMore: false };
  const { from = cursor.last === undefined ? undefined : keyFromEnd(sql, id, cursor.last), stages: before = {} } =
    cursor;
  const [[session] = [], keys = []] = sql.together(
    () => sql.all('SELECT * FROM session WHERE id = ?', id),
    () =>
      sql.all(
        `SELECT rowid AS rowid, id FROM message WHERE session_id = ? AND (time_created, id) >= (?, ?)
       ORDER BY time_created, id LIMIT ${MESSAGES_PER_BATCH}`,
        id,
        ...(from ?? [-1, '']),
      ),
  );
  // An undo removes the messages after some point.
  const isGone = (key: string): boolean =>
    key.startsWith('message ') && !keys.some(({ id: other }) => key === `message ${asText(other)}`);
  if (Object.keys(before).some(isGone)) throw new Rewritten();
  const [messages = [], parts = []] = sql.together(
    () => sql.byRowid('message', 'id, time_created, data', keys),
    () => {
      const lists = sql.each(
        'SELECT rowid AS rowid FROM part WHERE message_id = ? ORDER BY id',
        keys.map((key) => [asText(key.id) ?? '']),
      );
      return sql.byRowid('part', 'id, message_id, time_created, data', lists.flat());
    },
  );

  const rows = messages.map((message) =>
    rowsOf(
      message,
      parts.filter((part) => part.message_id === message.id),
    ),
  );
  const hasMore = keys.length === MESSAGES_PER_BATCH;
  // One request runs at a time, so all before the latest is final. A full batch must move on whatever it holds.
  const latest = rows.findLastIndex(([first]) => asObject(first?.record?.data).role === 'assistant');
  const open = hasMore && latest <= 0 ? rows.length - 1 : Math.max(0, latest);
  const { directory, title, version, parent_id, time_created, permission } = session ?? {};
  const about = {
    offset: 0,
    length: 0,
    record: { kind: 'session', directory, title, version, parent_id, time_created, permission },
  };
  const staged = (list: StoredRecord[]): [string, string][] =>
    list.map((row) => [keyOf(row), row.record ? stageOf(row.record) : 'damaged']);
  const all = [about, ...rows.flat()];
  const records = staged(all).flatMap(([key, stage], at) => {
    const row = all[at];
    return !row || before[key] === stage
      ? []
      : { ...row, record: row.record && { ...row.record, before: before[key] } };
  });
  const first = messages[open];
  const next: OpenCodeCursor = {
    from: first ? keyOfMessage(first) : from,
    stages: Object.fromEntries(staged([about, ...rows.slice(open).flat()])),
  };
  return { records, cursor: next, hasMore };
}

function keyFromEnd(sql: Queries, id: string, count: number): OpenCodeCursor['from'] {
  const latest =
    'SELECT time_created, id FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT ?';
  const key = sql.all(latest, id, count).at(-1);
  return key && keyOfMessage(key);
}

function keyOfMessage({ time_created, id }: Json): [number, string] {
  return [asNumber(time_created) ?? 0, asText(id) ?? ''];
}

/** A message comes twice, before its parts and after them, since it holds both the start and the end of a request. */
function rowsOf(message: Json, parts: readonly Json[]): StoredRecord[] {
  const start = storedRow(-(asNumber(message.rowid) ?? 0), message.data, { kind: 'message', id: message.id });
  const data = asObject(start.record?.data);
  const own = parts.map((part) => partRow(part, data));
  return [start, ...own, ...(start.record ? [{ ...start, record: { ...start.record, kind: 'end' } }] : [])];
}

function partRow({ rowid, id, time_created, data }: Json, { role, summary, time }: Json): StoredRecord {
  const isOver = asObject(time).completed !== undefined;
  return storedRow(asNumber(rowid) ?? 0, data, {
    kind: 'part',
    id,
    role,
    summary,
    isOver,
    at: asObject(time).created ?? time_created,
  });
}

function keyOf({ record, offset }: StoredRecord): string {
  return record ? `${asText(record.kind)} ${asText(record.id)}` : `damaged ${offset}`;
}

function readPart(sql: Queries, rowid: number): StoredRecord[] {
  return sql.byRowid('part', 'id, message_id, time_created, data', [{ rowid }]).map((part) => {
    const [message] = sql.all('SELECT data FROM message WHERE id = ?', asText(part.message_id) ?? '');
    return partRow(part, asObject(storedRow(0, message?.data, {}).record?.data));
  });
}
