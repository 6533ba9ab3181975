// Checks that the Claude Agent SDK's types accept what `export` and `run` print. The SDK is large, so it is installed in a
// temporary folder, which needs a network. Usage: node scripts/check-export-types.mjs [more transcripts…]
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SDK = ['@anthropic-ai/claude-agent-sdk@0.3.358', '@anthropic-ai/sdk@1.25.0', '@types/node@20'];
const root = join(import.meta.dirname, '..');
const folder = mkdtempSync(join(tmpdir(), 'fleetwatch-types-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
const inFolder = { cwd: folder, stdio: 'inherit' };
execFileSync('npm', ['install', '--omit=optional', '--ignore-scripts', '--loglevel=error', ...SDK], inFolder);
execFileSync(process.execPath, [join(root, 'scripts/build.mjs'), join(folder, 'dist')], inFolder);

function fleetwatch(...args) {
  const options = { env: { HOME: folder, PATH: process.env.PATH }, encoding: 'utf8', maxBuffer: Infinity };
  const { stdout, stderr } = spawnSync(process.execPath, [join(folder, 'dist/cli.js'), ...args], options);
  if (stdout === '') throw new Error(`fleetwatch ${args.join(' ')} printed nothing: ${stderr}`);
  return stdout;
}

const demoIds = JSON.parse(fleetwatch('--demo', '--json')).map((row) => row.session_id);
const messages = [
  ...demoIds.map((id) => fleetwatch('export', '--demo', id)),
  ...process.argv.slice(2).map((path) => fleetwatch('export', path)),
  fleetwatch('run', '--', 'true'),
  fleetwatch('run', '--', 'false'),
].flatMap((output) => output.trimEnd().split('\n'));

// Each message is a literal, so its own type is checked. The last line proves that the check can fail.
const source = `import type { SDKMessage } from '@anthropic-ai/claude-agent-sdk';
declare function accept<const Message extends SDKMessage>(message: Message): void;
${messages.map((message) => `accept(${message});`).join('\n')}
// @ts-expect-error
accept(${JSON.stringify({ ...JSON.parse(messages.at(-1)), total_cost_usd: null })});
`;
writeFileSync(join(folder, 'messages.ts'), source);
const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
const { status } = spawnSync(join(root, 'node_modules/.bin/tsc'), [...flags, 'messages.ts'], inFolder);
if (status === 0) console.log(`The SDK's types accept all ${messages.length} messages.`);
process.exitCode = status ?? 1;
