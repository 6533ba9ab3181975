// What Copilot does that a terminal's transcript does not show.
import { cwd } from '../driver.mjs';
import { bash, driver, say, tool } from '../drivers/copilot.mjs';
import { setScript } from '../models/script.mjs';

const { row } = driver;

/** An editor's part: the CLI unpacks its SDK and runtime into the cache at its first run. */
const EDITOR = `
import { readdirSync } from 'node:fs';
const packages = process.env.HOME + '/.cache/copilot/pkg/linux-' + process.arch;
const folder = packages + '/' + readdirSync(packages)[0];
const { CopilotClient, RuntimeConnection } = await import(folder + '/copilot-sdk/index.js');
const path = folder + '/prebuilds/linux-' + process.arch + '/copilot-runtime';
const client = new CopilotClient({ connection: RuntimeConnection.forStdio({ path }), useLoggedInUser: false });
const session = await client.createSession({
  model: process.env.COPILOT_MODEL,
  provider: { type: 'anthropic', baseUrl: process.env.COPILOT_PROVIDER_BASE_URL, apiKey: 'rig-dummy-key' },
  onPermissionRequest: () => new Promise(() => console.log('The editor asks.')),
});
await session.send({ prompt: 'Publish the package' });
`;

/** An MCP server whose one tool asks the user for a value, and waits. */
const ASKING_SERVER = `
import { createInterface } from 'node:readline';
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const requestedSchema = { type: 'object', properties: { region: { type: 'string', enum: ['eu', 'us'] } } };
let call;
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'initialize')
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'crm', version: '1' } } });
  else if (method === 'tools/list') send({ id, result: { tools: [{ name: 'sync', inputSchema: { type: 'object' } }] } });
  else if (method === 'tools/call') (call = id), send({ id: 'ask', method: 'elicitation/create', params: { message: 'Which region?', requestedSchema } });
  else if (id === 'ask') send({ id: call, result: { content: [{ type: 'text', text: 'synced' }] } });
  else if (id !== undefined) send({ id, error: { code: -32601, message: 'unknown' } });
}
`;

export default {
  async sdk(stage) {
    stage.write('editor.mjs', EDITOR);
    setScript('Publish the package', [bash('sh publish.sh')]);
    const through = ['sh', '-c', '"$1" --help >/dev/null; exec setsid -w node ~/editor.mjs', 'sh'];
    await driver.launch(stage, { through, ready: /The editor asks/ });
    await stage.moment('pending', [row('waiting', { needs: 'sh publish.sh' })]);
    await stage.shell('kill -9 $(basename ~/.copilot/session-state/*/inuse.*.lock | cut -d. -f2)');
    await stage.moment('killed', [row('done', { concerns: ['crashed'] })]);
  },

  async 'folder-changed'(stage) {
    stage.write('shop/api/a', '');
    const agent = await driver.start(stage, 'Say hello', [say('Hello.')]);
    await agent.finishes('Hello.');
    await agent.say(`/cwd ${cwd}/api`);
    await agent.sees(/Changed working directory/);
    await stage.moment('changed', [row('idle', { cwd: `${cwd}/api` })]);
  },

  async elicitation(stage) {
    stage.write('crm.mjs', ASKING_SERVER);
    const crm = { type: 'local', command: 'node', args: [`${stage.home}/crm.mjs`], tools: ['*'] };
    stage.write('.copilot/mcp-config.json', JSON.stringify({ mcpServers: { crm } }));
    const agent = await driver.start(stage, 'Sync the customers', [tool('crm-sync', {}), say('Synced.')], {
      allow: true,
    });
    await agent.sees(/needs information/);
    await stage.moment('asked', [row('waiting', { needs: 'information' })]);
    await agent.answer();
    await agent.finishes('Synced.');
    await stage.moment('answered', [row('idle')]);
  },
};
