// A scenario's moments as one small file. Moments share most of their lines and processes, so each is stored once.
import { cut, cutScript } from './cut.mjs';

const MACHINE_ID = /(?<=linux:)[0-9a-f]{32}/g;

const strings = (value) => (typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(strings));

/** `script` is the source of the scenario, whose own words are never cut. */
export function pack({ env, moments }, script) {
  const said = moments.flatMap(({ truths }) =>
    truths.flatMap(({ needs, doing, last_user, last_agent }) => strings([needs, doing, last_user, last_agent])),
  );
  const ours = (line) =>
    (line.length > 20 && script.includes(line)) || said.some((words) => words.length > 8 && line.includes(words));
  const pool = new Map();
  function share(value) {
    const json = JSON.stringify(value);
    if (!pool.has(json)) pool.set(json, pool.size);
    return pool.get(json);
  }
  // A cut line keeps its length in bytes, since one transcript can point into another by offset.
  function shareLine(line) {
    const kept = cut(line, ours);
    return share(kept === line ? line : [kept, Buffer.byteLength(line)]);
  }
  function shareFile({ path, modifiedAt, content }) {
    const text = content.replace(MACHINE_ID, '0'.repeat(32));
    return share({ path, modifiedAt, lines: (path.endsWith('.json') ? [text] : text.split('\n')).map(shareLine) });
  }

  const packed = moments.map((moment) => ({
    ...moment,
    files: moment.files.map(shareFile),
    processes: moment.processes.map((process) => share({ ...process, argv: process.argv.map(cutScript) })),
    panes: moment.panes.map(share),
  }));
  const list = (items) => `[\n${items.join(',\n')}\n]`;
  const settings = Object.entries(env).filter(([name]) => name.startsWith('FLEETWATCHER_'));
  const machine = { HOME: env.HOME, TMUX_TMPDIR: env.TMUX_TMPDIR, ...Object.fromEntries(settings) };
  return `{"env":${JSON.stringify(machine)},\n"moments":${list(packed.map((moment) => JSON.stringify(moment)))},\n"pool":${list([...pool.keys()])}}\n`;
}

export function unpack(json) {
  const { env, moments, pool } = JSON.parse(json);
  const pad = (text, bytes) => text + ' '.repeat(Math.max(0, bytes - Buffer.byteLength(text)));
  const line = (index) => (Array.isArray(pool[index]) ? pad(...pool[index]) : pool[index]);
  const copy = (index) => structuredClone(pool[index]);
  return moments.map((moment) => ({
    ...moment,
    env: { ...env },
    files: moment.files.map(copy).map(({ lines, ...file }) => ({ ...file, content: lines.map(line).join('\n') })),
    processes: moment.processes.map(copy),
    panes: moment.panes.map(copy),
  }));
}
