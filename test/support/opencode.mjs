// The SQL with which OpenCode stores a session, for tests and the benchmark.

export const SCHEMA = `
CREATE TABLE account (id text PRIMARY KEY, access_token text);
CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text, title text, version text, permission text,
  time_created integer, time_updated integer);
CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, time_updated integer, data text);
CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, time_created integer, time_updated integer, data text);
CREATE INDEX part_message_id_id_idx ON part (message_id, id);
CREATE TABLE event (id integer PRIMARY KEY, aggregate_id text, data text);
`;

const quote = (value) => `'${(typeof value === 'string' ? value : JSON.stringify(value)).replaceAll("'", "''")}'`;
let rows = 0;
const newId = (kind) => `${kind}_${String(++rows).padStart(12, '0')}`;

/** Each member gives the statements of one change, a millisecond after the last. `step` gives a list, one for each stage. */
export function openCodeSession(id, { at = Date.now(), cwd = '/home/dev/shop', title = 'Work', parent } = {}) {
  const upsert = (table, keys, data) =>
    `INSERT INTO ${table} VALUES (${keys.map(quote).join()}, '${id}', ${++at}, ${at}, ${quote(data)})
     ON CONFLICT DO UPDATE SET data = excluded.data, time_updated = excluded.time_updated;\n`;
  const touch = () => `UPDATE session SET time_updated = ${at} WHERE id = '${id}';\n`;
  return {
    create: `INSERT INTO session VALUES ('${id}', ${parent ? quote(parent) : 'NULL'}, ${quote(cwd)}, ${quote(title)}, '1.19.5', NULL, ${at}, ${at});\n`,

    prompt(text, more = {}) {
      const message = newId('msg');
      const row = upsert('message', [message], { role: 'user', time: { created: at } });
      return row + upsert('part', [newId('prt'), message], { type: 'text', text, ...more }) + touch();
    },

    /** One model request, which says `text` or calls `tool`. */
    step({ text = '', tool = '', input = {}, result = {}, ending = {}, cost = 0.01 }) {
      const [message, part, start] = [newId('msg'), newId('prt'), at];
      const about = { role: 'assistant', modelID: 'claude-sonnet-4-6', time: { created: start } };
      const tokens = { total: 1240, input: 400, output: 30, reasoning: 10, cache: { read: 800, write: 0 } };
      const call = (state) =>
        upsert('part', [part, message], { type: 'tool', tool, state: { input, time: { start }, ...state } });
      const reply = (said, time) => upsert('part', [part, message], { type: 'text', text: said, time });
      const opening = upsert('message', [message], about);
      const work = tool
        ? [
            call({ status: 'pending', input: {} }),
            call({ status: 'running' }),
            call({ status: 'running', metadata: { output: '' } }),
            call({ status: 'completed', output: '', time: { start, end: at }, ...result }),
          ]
        : [reply('', { start }), reply(text, { start, end: at })];
      const finish = {
        ...about,
        tokens,
        cost,
        finish: tool ? 'tool-calls' : 'stop',
        time: { created: start, completed: at },
      };
      const usage = upsert('part', [newId('prt'), message], { type: 'step-finish', tokens, cost });
      return [opening, ...work, usage, upsert('message', [message], { ...finish, ...ending }) + touch()];
    },
  };
}
