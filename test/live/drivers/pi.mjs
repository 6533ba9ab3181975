// Drives the real Pi CLI. Pi itself never asks, so approvals, questions and todos come from extensions, as for its users.
import { join } from 'node:path';
import { agentIn, defineDriver } from '../driver.mjs';
import { chatApi, fail, say, think, tool } from '../models/chat.mjs';

export { fail, say, tool };
export const bash = (command) => tool('bash', { command });
export const read = (path, more) => tool('read', { path, ...more });
const edit = (path, oldText, newText) => tool('edit', { path, edits: [{ oldText, newText }] });
const ask = (question, ...labels) => tool('question', { question, options: labels.map((label) => ({ label })) });

const EXAMPLES = 'pi/node_modules/@earendil-works/pi-coding-agent/examples/extensions';
const GATE = `export default (pi) => pi.on('tool_call', async ({ toolName, input }, { ui }) => {
  if (toolName !== 'bash' && toolName !== 'edit') return;
  const choice = await ui.select('Allow ' + (input.command ?? input.path) + '?', ['Yes', 'No']);
  if (choice !== 'Yes') return { block: true, reason: 'Blocked by user' };
});`;
const MODEL = {
  id: 'mock-1',
  contextWindow: 100_000,
  maxTokens: 4000,
  cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 0 },
};

const finished = (text) => new RegExp(`^(?![^]*Working)[^]*${text}[^]*mock-1`);
const asksToRun = (command) => new RegExp(`Allow ${command}\\?[^]*enter select`);
const screen = {
  ready: /mock-1/,
  thinking: /Working/,
  finished,
  asksToRun,
  asksToEdit: asksToRun,
  runs: (command) => new RegExp(`\\$ ${command}[^]*Working(?![^]*enter select)`),
  interrupted: () => finished('aborted'),
  asks: (question) => new RegExp(`${question}[^]*Enter to select`),
  answered: (option) => new RegExp(`✓ .*${option}[^]*Working`),
  failed: finished('Unknown parameter'),
};

/** `extensions` are named as in the package's own examples. */
async function launch(
  stage,
  { cwd, args, allow, print, resume, outside, extensions = ['question.ts'], settings, ready = screen.ready },
) {
  const provider = {
    baseUrl: `${await stage.serve(chatApi())}/v1`,
    api: 'openai-completions',
    apiKey: 'rig-dummy-key',
  };
  stage.write('.pi/agent/models.json', JSON.stringify({ providers: { mock: { ...provider, models: [MODEL] } } }));
  stage.write(
    '.pi/agent/settings.json',
    JSON.stringify({ defaultProvider: 'mock', defaultModel: MODEL.id, ...settings }),
  );
  stage.write('gate.ts', GATE);
  stage.keep('.pi/agent/sessions', '.pi/agent/models.json');
  await stage.prepare();
  const loaded = [
    ...extensions.map((name) => join(stage.agents, EXAMPLES, name)),
    ...(allow ? [] : [join(stage.home, 'gate.ts')]),
  ];
  const flags = [
    ...loaded.flatMap((path) => ['-e', path]),
    ...(resume ? ['--continue'] : []),
    ...(print ? ['-p', print] : []),
  ];
  const pane = stage.open(['pi', ...flags, ...args], { cwd, outside, env: { PI_OFFLINE: '1' } });
  if (!print) await pane.sees(ready);
  return agentIn(pane, screen, { quit: '/quit', clear: '/new' });
}

export const driver = defineDriver({
  vendor: 'pi',
  launch,
  screen,
  replies: { say, think, command: bash, read, edit, ask, failure: fail(400, 'Unknown parameter') },
});
