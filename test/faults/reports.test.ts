// Inputs from public bug reports against the agents and against other tools that read them. Each name opens with its report.
import { describe, expect, test } from 'vitest';
import { loadFleet } from '../../src/fleet/open.ts';
import { currentCalls } from '../../src/session/request.ts';
import { toRows } from '../../src/session/row.ts';
import { jsonLines, optionsFor, sourceWith, statesOn } from '../support/fleet.ts';
import { openCodeSession, SCHEMA } from '../support/opencode.mjs';
import { claude, codex, copilot, gemini, grok, kimi, pi, qwen, sessionOf } from '../support/records.ts';
import { databaseOf } from '../support/sqlite.ts';

const afterPrompt = (vendor, records) => sessionOf(vendor, [vendor.start(), vendor.prompt('Go'), records()]);

const openCodeSource = async (...changes) =>
  sourceWith({ '.local/share/opencode/opencode.db': await databaseOf(SCHEMA + changes.flat(2).join('')) });

async function openCodeAfterPrompt(changes) {
  const made = openCodeSession('ses_a');
  const states = await statesOn(await openCodeSource(made.create, made.prompt('Go'), changes(made)));
  return { session: states[0].session, row: toRows(states)[0] };
}

describe('how a turn ends', () => {
  test("anthropics/claude-code#20222: with no stop reason, the Stop hooks' summary ends it, unless a hook objects", async () => {
    const phaseAfter = async (hookErrors) => {
      const { session } = await afterPrompt(claude, () => [
        claude.reply('Done', {}, { stop_reason: null }),
        claude.record('system', { subtype: 'stop_hook_summary', hookErrors }),
      ]);
      return session.turn.phase;
    };
    expect([await phaseAfter([]), await phaseAfter(['lint failed'])]).toEqual(['completed', 'started']);
  });

  test.for([
    ['earendil-works/pi#7166', () => afterPrompt(pi, () => pi.reply('Half a', { stopReason: 'length' }))],
    ['anomalyco/opencode#17471', () => openCodeAfterPrompt(({ step }) => step({ ending: { finish: 'length' } }))],
    ['Grok', () => afterPrompt(grok, () => grok.record('turn_completed', { stop_reason: 'max_tokens' }))],
  ])('%s: a reply that the output limit cut off is no finish', async ([, read]) => {
    expect((await read()).session.turn).toMatchObject({ phase: 'failed', error: expect.stringContaining('limit') });
  });

  test('earendil-works/pi#3612: a cut reply that Pi takes back is tried again', async () => {
    const { session } = await afterPrompt(pi, () => {
      const [cut] = pi.reply('Half a', { stopReason: 'length' });
      return [cut, pi.record('context_edit', { targetId: cut.id }), pi.compaction()];
    });
    expect(session.turn.phase).toBe('started');
  });

  test('giuseppecrj/pi-herdr-agents#17: an abort that Pi files as an error is none', async () => {
    const aborted = { stopReason: 'error', errorMessage: 'This operation was aborted' };
    expect((await afterPrompt(pi, () => pi.reply('', aborted))).session.turn.phase).toBe('interrupted');
  });

  test('github/copilot-cli#4555: an abort with no turn under way interrupts nothing', async () => {
    const turn = (text) => [copilot.record('abort'), copilot.prompt(text), copilot.reply('Done')];
    const start = copilot.record('session.start', { startTime: '2026-12-01T09:00Z' });
    const { session } = await sessionOf(copilot, [start, turn('One'), turn('Two'), copilot.record('abort')]);
    expect(session).toMatchObject({ interruptions: 0, turn: { phase: 'completed' } });
  });

  test('github/copilot-cli#2485: it lasts while subagents run, and ends with no session.idle', async () => {
    const task = (type) => copilot.record(`subagent.${type}`, { toolCallId: 't' });
    const running = () => [task('started'), copilot.reply('Started it')];
    expect((await afterPrompt(copilot, running)).session.turn.phase).toBe('started');
    const { session } = await afterPrompt(copilot, () => [running(), task('completed'), copilot.reply('Done')]);
    expect(session.turn.phase).toBe('completed');
  });

  test.for([
    ['openai/codex#44599', codex, () => []],
    ['github/copilot-cli#3366', copilot, () => copilot.record('session.resume')],
  ])('%s: a call of a turn that never ended is no part of the next', async ([, vendor, between]) => {
    const { session } = await afterPrompt(vendor, () => [vendor.call('c', 'make'), between(), vendor.prompt('Next')]);
    expect([session.turn.phase, currentCalls(session)]).toEqual(['started', []]);
  });

  test('kenn-io/agentsview#807 and #1427: an older Kimi Code records no end, and names its folder and model elsewhere', async () => {
    const older = () => [
      kimi.record('config.update', { cwd: '/shop', modelAlias: 'kimi-code/kimi-for-coding' }),
      kimi.step('content.part', { part: { text: 'Hello' } }),
      kimi.step('step.end', { finishReason: 'end_turn' }),
      kimi.record('usage.record', { model: 'kimi-code/kimi-for-coding', usage: { inputOther: 9, output: 1 } }),
    ];
    const { row, session } = await afterPrompt(kimi, older);
    expect(row).toMatchObject({ cwd: '/shop', model: 'kimi-code/kimi-for-coding', concerns: [] });
    expect(session.turn.phase).toBe('completed');
    const cancelled = await afterPrompt(kimi, () => kimi.record('turn.cancel'));
    expect(cancelled.session.turn.phase).toBe('interrupted');
  });
});

describe("the person's words", () => {
  test.for([
    ['openai/codex#24162', codex, '<command-name>/exit</command-name>\n<command-message>exit</command-message>'],
    ['anthropics/claude-code#22440', claude, 'Implement the following plan:\n\n# Coupons'],
    ['kenn-io/agentsview#886', codex, '<goal_context>Continue working toward the goal.</goal_context>'],
    ['kenn-io/agentsview#395', copilot, '<skill-context name="ship">\nRules\n</skill-context>'],
    ['google-gemini/gemini-cli#5675', gemini, 'Please continue.'],
  ])('%s: are not what the agent sends in their name', async ([, vendor, text]) => {
    expect((await afterPrompt(vendor, () => [vendor.reply('Yes'), vendor.prompt(text)])).row.last_user).toBe('Go');
  });

  test('kenn-io/agentsview#1134: nor a notice that was queued like a prompt', async () => {
    const attachment = { type: 'queued_command', prompt: '<task-notification>done</task-notification>' };
    expect((await afterPrompt(claude, () => claude.record('attachment', { attachment }))).row.last_user).toBe('Go');
  });

  test("anomalyco/opencode#41866: nor OpenCode's own nudge", async () => {
    const { row } = await openCodeAfterPrompt(({ prompt }) => prompt('Summarize the output', { synthetic: true }));
    expect(row.last_user).toBe('Go');
  });

  test("kenn-io/agentsview#502: nor a tool's result that Qwen Code files as the user's", async () => {
    const { session } = await afterPrompt(qwen, () => [
      qwen.call('c', 'ls'),
      { ...qwen.result('c', 'a'), type: 'user' },
    ]);
    expect(session).toMatchObject({ openCalls: [], turn: { number: 1 } });
  });
});

describe('order and repeats', () => {
  test('anthropics/claude-code#56196: records that come again with another folder count once', async () => {
    const { row } = await afterPrompt(claude, () => {
      const earlier = [...claude.prompt('One'), ...claude.reply('A')];
      return [earlier, claude.prompt('Two'), claude.reply('B'), earlier.map((record) => ({ ...record, cwd: '/' }))];
    });
    expect(row).toMatchObject({ last_user: 'Two', cwd: '/home/dev/shop', tokens: { input: 2000 } });
  });

  test("anthropics/claude-code#22178: a hook's records that share an id hide nothing, and are known", async () => {
    const { row, session } = await afterPrompt(claude, () => {
      const [reply] = claude.reply('Done');
      return [claude.record('saved_hook_context', { uuid: reply.uuid }), reply];
    });
    expect([row.last_agent, session.unknownRecords]).toEqual(['Done', {}]);
  });

  test('openai/codex#41566: two records with one ordinal are both read', async () => {
    const { row } = await afterPrompt(codex, () =>
      [...codex.reply('A'), ...codex.prompt('Next')].map((record) => ({ ...record, ordinal: 9 })),
    );
    expect(row).toMatchObject({ last_user: 'Next', last_agent: 'A' });
  });

  test("kenn-io/agentsview#1338: a step's tokens count once, wherever its result falls", async () => {
    const usage = { inputOther: 10, output: 3 };
    const { row, session } = await afterPrompt(kimi, () => [
      kimi.step('tool.call', { toolCallId: 'c', name: 'Bash', args: { command: 'ls' } }),
      kimi.step('step.end', { usage, finishReason: 'tool_use' }),
      kimi.step('tool.result', { toolCallId: 'c', result: { output: 'a' } }),
      kimi.record('usage.record', { usage }),
    ]);
    expect([row.tokens.input, session.openCalls, session.turn.phase]).toEqual([10, [], 'started']);
  });

  test('a prompt that Qwen Code writes after the failure of its request hides no error', async () => {
    const uiEvent = { 'event.name': 'qwen-code.api_error', prompt_id: 's########1', error_message: 'No quota' };
    const { row, session } = await afterPrompt(qwen, () => [
      qwen.record('system', [], { subtype: 'ui_telemetry', systemPayload: { uiEvent } }),
      qwen.prompt('Also this', { subtype: 'mid_turn_user_message' }),
    ]);
    expect([row.last_user, session.turn.error]).toEqual(['Also this', 'No quota']);
  });

  test('a prompt that is queued in OpenCode leaves the open call in its turn, and the next request takes it out', async () => {
    const asking = ({ step, prompt }) => [step({ tool: 'bash' }).slice(0, 3), prompt('Also this')];
    expect(currentCalls((await openCodeAfterPrompt(asking)).session)).toHaveLength(1);
    const afterKill = await openCodeAfterPrompt((made) => [...asking(made), made.step({})[0]]);
    expect([afterKill.session.turn.phase, currentCalls(afterKill.session)]).toEqual(['started', []]);
  });
});

test('getagentseal/codeburn#1293: sessions in the tables of OpenCode 2 bring a warning, and the older ones stay', async () => {
  const session = openCodeSession('ses_a');
  const newer = "CREATE TABLE session_v2 (id); CREATE TABLE session_message (id); INSERT INTO session_v2 VALUES ('b');";
  const fleet = await loadFleet(optionsFor(await openCodeSource(session.create, session.prompt('Go'), newer)));
  fleet.close();
  const { sessions, hosts } = fleet.state();
  expect(sessions.map(({ id }) => id)).toEqual(['ses_a']);
  expect(hosts[0].homes.flatMap(({ warning }) => warning ?? [])).toEqual([expect.stringContaining('newer version')]);
});

test('kenn-io/agentsview#1370: the past that a backgrounded session copies is paid for once', async () => {
  const id = '22222222-2222-4222-8222-222222222222';
  const past = [...claude.prompt('Go'), ...claude.reply('A')];
  const copy = [...past, ...claude.prompt('More'), ...claude.reply('B')].map((record) => ({
    ...record,
    sessionId: id,
    sessionKind: 'bg',
  }));
  const files = { [claude.path]: jsonLines(past), [claude.path.replace(/[^/]+$/, `${id}.jsonl`)]: jsonLines(copy) };
  expect(toRows(await statesOn(sourceWith(files))).map(({ tokens }) => tokens.input)).toEqual([1000, 1000]);
});
