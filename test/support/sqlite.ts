import load from '@sqlite.org/sqlite-wasm';
import { isDatabase } from '../live/snapshot/database.mjs';

let loading;

/** The bytes of the database that this SQL makes. */
export async function databaseOf(sql: string): Promise<Buffer> {
  const { oo1, capi } = await (loading ??= load());
  const database = new oo1.DB();
  try {
    database.exec(sql);
    return Buffer.from(capi.sqlite3_js_db_export(database));
  } finally {
    database.close();
  }
}

/** A recorded file as it lay on the disk. */
export async function contentOf({ path, content }: { path: string; content: string }): Promise<string | Buffer> {
  return isDatabase(path) ? databaseOf(content) : content;
}
