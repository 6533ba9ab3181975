import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { examine } from '../../src/features/doctor/index.ts';
import { jsonLines, optionsFor, rowsOn, sourceWith } from '../support/fleet.ts';
import { plainAgent } from '../support/plain-agent.ts';

const said = (text) => jsonLines([{ kind: 'prompt', text }]);
const two = () => sourceWith({ '.plain/sessions/a.jsonl': said('A'), '.plain/sessions/b.jsonl': said('B') });
const fail = () => {
  throw new TypeError('quoted transcript text');
};
const failsForA = (otherwise) => (subject) => (subject.id === 'a' ? fail() : otherwise);
const rowsWith = async (more) =>
  (await rowsOn(two(), { adapters: [plainAgent(more)] })).sort((x, y) => x.session_id.localeCompare(y.session_id));

test.each(['observe', 'sideFacts', 'open'])('an exception in %s fails a test', async (member) => {
  await expect(rowsWith({ [member]: fail })).rejects.toThrow(TypeError);
});

describe('outside the tests', () => {
  beforeEach(() => {
    vi.stubEnv('FLEETWATCH_RETHROW', '');
    onTestFinished(() => void vi.unstubAllEnvs());
  });

  test('an exception in observe hides no session, makes each uncertain, and is its warning', async () => {
    const warning = 'fleetwatch failed while looking at its processes (TypeError); FLEETWATCH_LOG=FILE records where';
    expect(await rowsWith({ observe: fail })).toMatchObject([
      { last_user: 'A', certain: false, warning },
      { last_user: 'B', certain: false, warning },
    ]);
  });

  test('doctor reports it', async () => {
    const { sections } = await examine(optionsFor(two(), { adapters: [plainAgent({ observe: fail })] }), [], 0);
    expect(sections.flatMap(({ findings }) => findings)).toContainEqual(
      expect.objectContaining({ topic: 'warning', text: expect.stringContaining('looking at its processes') }),
    );
  });

  test("an exception over one session's side files costs only its certainty", async () => {
    expect(await rowsWith({ sideFacts: failsForA(undefined) })).toMatchObject([
      { last_user: 'A', certain: false, warning: expect.stringContaining('reading its side files') },
      { certain: true, warning: null },
    ]);
  });

  test('an exception while reading one transcript costs only its row', async () => {
    expect(await rowsWith({ open: failsForA({}) })).toMatchObject([
      { state: 'error', error: expect.stringContaining('failed while reading it (TypeError)') },
      { state: 'active', last_user: 'B' },
    ]);
  });
});
