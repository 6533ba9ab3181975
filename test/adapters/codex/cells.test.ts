import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openRollout } from '../../../src/adapters/codex/records/state.ts';
import { callsIn, cell, cellAnswer, CWD, event, eventsOf, meta, ofKind, ran } from './records.ts';

const OPENING = meta({ history_mode: 'paginated' });
const run = (cmd) => `await tools.exec_command({cmd: ${cmd}});`;
const commandsIn = (source) =>
  callsIn(eventsOf([OPENING, cell('c', source)])).map(({ action }) => action.command ?? action.name);
const planIn = (...records) =>
  ofKind(eventsOf([OPENING, ...records]), 'plan').map(({ todos }) => todos.map(({ text }) => text).join());
const SET_PLAN = 'await tools.update_plan({plan: [{step: "Test", status: "pending"}]});';

describe('the commands in a cell', () => {
  test.each([
    ['a literal', `// @exec: {"yield_time_ms": 5}\n${run("'ls'")}`, ['ls']],
    [
      'constants',
      'const file = "a.js", cmd = `cat ${file}` + " | head"; await tools["exec_command"]({cmd});',
      ['cat a.js | head'],
    ],
    ['a raw string', run('String.raw`rg "\\d"`'), ['rg "\\d"']],
    ['a joined list', run('["git", "log"].join(" ")'), ['git log']],
    [
      'a joined list with a gap',
      `const go = (flag) => tools.exec_command({cmd: ["ls", flag].join("")}); go();`,
      ['ls'],
    ],
    ['a promise, in part', `${run('"ls"')} await new Promise(async () => { ${run('"pwd"')} });`, ['ls', 'script']],
    ['a promise that only sleeps', `await new Promise((done) => setTimeout(done, 9)); ${run('"ls"')}`, ['ls']],
    ['the start of a guarded block', `try { ${run('"ls"')} ${run('"pwd"')} } catch {}`, ['ls', 'script']],
    ['a spread', 'const base = {cmd: "ls"}; await tools.exec_command({...base, yield_time_ms: Date.now()});', ['ls']],
    [
      'a loop',
      `for (const [verb, file] of [["cat", "a"], ["wc", "b"]]) ${run('`${verb} ${file}`')}`,
      ['cat a', 'wc b'],
    ],
    ['a map', 'await Promise.all(["ls", "pwd"].map((cmd) => tools.exec_command({cmd})));', ['ls', 'pwd']],
    [
      'a helper',
      'await go("ls"); async function go(cmd, {workdir} = {}) { return tools.exec_command({cmd, workdir}); }',
      ['ls'],
    ],
    ['a name that is shadowed', `const cmd = "ls"; { const cmd = "pwd"; } ${run('cmd')}`, ['ls']],
    ['a name that is assigned', `let cmd = "ls"; cmd = "pwd"; ${run('cmd')}`, ['pwd']],
    [
      'what follows a loop of polls',
      `while (more()) { await tools.write_stdin({session_id: id()}); break; } ${run('"ls"')}`,
      ['ls'],
    ],
    ['what follows a throw', `if (bad()) throw new Error(); ${run('"ls"')}`, ['ls']],
  ])('are read from %s', (_, source, commands) => {
    expect(commandsIn(source)).toEqual(commands);
  });

  test.each([
    ['a comment or a string', `// ${run('"ls"')}\ntext('${run('"ls"')}');`],
    ['a branch', `if (maybe()) ${run('"ls"')}`],
    ['a fallback', `let out = load("out"); out ||= ${run('"ls"')}`],
    ['a handler', `try { risky(); } catch { ${run('"ls"')} }`],
    ['a helper that is never called', `const go = async () => { ${run('"ls"')} };`],
    ['what follows an early exit', `for (const n of [1]) if (done()) exit(); ${run('"ls"')}`],
    ['a computed command', run('`cat ${load("file")}`')],
    ['a computed folder', 'await tools.exec_command({cmd: "ls", workdir: load("folder")});'],
    ['a name that a branch assigns', `let cmd = "ls"; if (maybe()) cmd = "pwd"; ${run('cmd')}`],
    ['a name that is added to', `let cmd = "ls"; cmd += " -l"; ${run('cmd')}`],
    ['a list that is changed', `const all = ["ls"]; all.pop(); for (const cmd of all) ${run('cmd')}`],
    ['an alias', 'const {exec_command} = tools; await exec_command({cmd: "ls"});'],
    ['a syntax error', 'await tools.exec_command({cmd: "ls"'],
    ['endless recursion', `const again = () => again(); again(); ${run('"ls"')}`],
    ['a text that keeps doubling', `let s = "ab"; ${'s = s + s;'.repeat(60)} ${run('s')}`],
  ])('are not guessed from %s', (_, source) => {
    expect(commandsIn(source)).toEqual(['script']);
  });

  test('are never run', () => {
    commandsIn(
      'globalThis.wasRun = true; ({}).constructor.constructor("globalThis.wasRun = true")(); ({}).__proto__.wasRun = true;',
    );
    expect(globalThis).not.toHaveProperty('wasRun');
  });

  test('end with their own items, in any order', () => {
    const source = 'await Promise.all(["a", "b"].map((workdir) => tools.exec_command({cmd: "make", workdir})));';
    const ends = [
      ran('exec-1', 'make', 2, '', { cwd: `file://${CWD}/b` }),
      ran('exec-2', 'make', 0, '', { cwd: `file://${CWD}/a` }),
    ];
    expect(callsIn(eventsOf([OPENING, cell('c', source), ...ends]))).toMatchObject([{ exitCode: 0 }, { exitCode: 2 }]);
  });

  test('count once where a hook rewrote them', () => {
    expect(callsIn(eventsOf([OPENING, cell('c', run('"ls"')), ran('exec-1', 'rtk ls', 0)]))).toMatchObject([
      { outcome: 'ok' },
    ]);
  });

  test('do not open a turn by ending after theirs', () => {
    const records = [
      OPENING,
      cell('c', run('load("next")')),
      cellAnswer('c', 'completed'),
      event('task_complete'),
      ran('exec-1', 'make', 0),
    ];
    expect(eventsOf(records).at(-1)).toMatchObject({ kind: 'turn', phase: 'completed' });
  });

  test('can be any tokens at all', () => {
    const token = fc.constantFrom(
      ...'tools . exec_command update_plan ( ) { } [ ] cmd plan : , "a" `${ }` => const x = ; for of ... map + await'.split(
        ' ',
      ),
    );
    fc.assert(
      fc.property(fc.array(token, { maxLength: 30 }), (tokens) => {
        expect(() => commandsIn(tokens.join(' '))).not.toThrow();
      }),
    );
  });
});

describe("a cell's plan", () => {
  test('is read from its source', () => {
    expect(
      planIn(cell('c', 'await tools.update_plan({plan: ["A", "B"].map((step) => ({step, status: "pending"}))});')),
    ).toEqual(['A,B']);
  });

  test('waits for the command before it', () => {
    const opened = cell('c', run('"make"') + SET_PLAN);
    expect(planIn(opened)).toEqual([]);
    expect(planIn(opened, ran('exec-1', 'make', 0), cellAnswer('c', 'completed'))).toEqual(['Test']);
    expect(planIn(opened, cellAnswer('c', 'failed', 'Script error:\nexec_command failed'))).toEqual([]);
  });

  test.each([
    `if (maybe()) ${SET_PLAN}`,
    'await tools.update_plan({plan: [{step: load("step"), status: "pending"}]});',
    'const plan = [{step: "A", status: "pending"}]; plan[0].status = "completed"; await tools.update_plan({plan});',
  ])('is left alone by %s', (source) => {
    expect(planIn(cell('c', source))).toEqual([]);
  });
});

test('the state stays small however many calls end or are left open', () => {
  const state = openRollout({ id: '', path: '' });
  const round = (n) => [
    cell(`a${n}`, run(`"echo ${n}"`)),
    cell(`b${n}`, run('"ls"')),
    ran(`exec-${n}`, 'ls', 0),
    cellAnswer(`b${n}`, 'completed'),
  ];
  eventsOf([OPENING, ...Array.from({ length: 600 }, (_, n) => round(n)).flat()], state);
  expect(JSON.stringify(state).length).toBeLessThan(30_000);
});
