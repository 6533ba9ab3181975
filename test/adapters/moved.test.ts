// The variables that move an agent's sessions out of its home.
import { basename } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { watchFleet } from '../../src/fleet/open.ts';
import { createWorld } from '../cli/world.ts';
import { jsonLines, optionsFor, sourceWith } from '../support/fleet.ts';
import { openCodeSession, SCHEMA } from '../support/opencode.mjs';
import { pi, qwen } from '../support/records.ts';
import { databaseOf } from '../support/sqlite.ts';

function database(text) {
  const session = openCodeSession('ses_a');
  return databaseOf(SCHEMA + session.create + session.prompt(text));
}
const lines = (vendor) => (text) => jsonLines([...vendor.start(), ...vendor.prompt(text)]);

test.for([
  ['OPENCODE_DB', '~/data/a.db', 'data/a.db', database],
  ['OPENCODE_DB', 'opencode-dev.db', '.local/share/opencode/opencode-dev.db', database],
  ['KILO_DB', '~/data/a.db', 'data/a.db', database],
  ['PI_CODING_AGENT_SESSION_DIR', '~/data/', `data/${basename(pi.path)}`, lines(pi)],
  ['QWEN_RUNTIME_DIR', '~/data', qwen.path.replace('.qwen', 'data'), lines(qwen)],
] as const)('with %s=%s a session is found and followed', async ([name, value, path, content]) => {
  const source = sourceWith({ [path]: await content('First') }, { env: { [name]: value } });
  const fleet = watchFleet(optionsFor(source));
  onTestFinished(() => fleet.close());
  const prompts = () => fleet.state().sessions.map(({ session }) => session.lastPrompt);
  await fleet.settled();
  expect(prompts()).toEqual(['First']);
  source.write(`${source.machine.home}/${path}`, await content('The second'), Date.now() + 5);
  await vi.waitFor(() => expect(prompts()).toEqual(['The second']), { timeout: 30_000 });
});

test('search and doctor look there too', async () => {
  const { write, run } = createWorld();
  const env = { OPENCODE_DB: write('data/a.db', await database('Fix the cart')) };
  expect((await run(['search', 'cart'], env)).stdout).toContain('Fix the cart');
  expect((await run(['doctor'], env)).stdout).toContain('a.db: 1 transcript');
});
