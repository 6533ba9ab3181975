// The versions that the rig plays. Each goes in a folder of its own, so a run installs only the agents that it needs.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';

/**
 * `npm` is the makers' own package, and `conda` a package of conda-forge. `binary` is the program's path in a package
 * that links none. `runsScripts` allows a package's install script. `needs` is installed with it, and first on its PATH.
 */
export const PINS = {
  claude: { npm: '@anthropic-ai/claude-code@2.1.358', runsScripts: true },
  'older-claude': { npm: '@anthropic-ai/claude-code@2.1.98' },
  cline: { npm: '@cline/cli-linux-x64@3.0.76', binary: 'bin/cline' },
  codex: { npm: '@openai/codex@0.177.3' },
  copilot: { npm: '@github/copilot@1.0.102' },
  gemini: { npm: '@google/gemini-cli@0.72.0', runsScripts: true },
  goose: { npm: '@aaif/goose-binary-linux-x64@1.52.0', binary: 'bin/goose' },
  // The install script of the wrapper, @xai-official/grok, writes to the real ~/.grok.
  grok: { npm: '@xai-official/grok-linux-x64@1.0.41', binary: 'bin/grok.br' },
  kilo: { npm: '@kilocode/cli-linux-x64@7.7.9', binary: 'bin/kilo' },
  kimi: { npm: '@moonshot-ai/kimi-code@2.1.0', needs: 'node-22' },
  opencode: { npm: 'opencode-linux-x64@1.19.5', binary: 'bin/opencode' },
  pi: { npm: '@earendil-works/pi-coding-agent@1.10.0', needs: 'node-22' },
  qwen: { npm: '@qwen-code/qwen-code@0.24.4', needs: 'node-22' },
  'node-22': { conda: 'nodejs=22.22.3' },
};

const NPM_PROGRAMS = 'node_modules/.bin';
const run = (program, ...args) => execFileSync(program, args, { stdio: ['ignore', process.stderr, 'inherit'] });

function fromNpm(folder, { npm, binary, runsScripts = false }) {
  mkdirSync(join(folder, NPM_PROGRAMS), { recursive: true });
  const quiet = ['--no-audit', '--no-fund', '--loglevel=error'];
  run('npm', 'install', '--prefix', folder, ...quiet, `--ignore-scripts=${!runsScripts}`, npm);
  if (!binary) return;
  const program = join(folder, NPM_PROGRAMS, basename(binary, '.br'));
  const target = join('..', npm.slice(0, npm.lastIndexOf('@')), binary);
  rmSync(program, { force: true });
  if (!binary.endsWith('.br')) return symlinkSync(target, program);
  writeFileSync(program, brotliDecompressSync(readFileSync(join(folder, NPM_PROGRAMS, target))), { mode: 0o755 });
}

function fromConda(folder, { conda }) {
  try {
    run('micromamba', 'create', '-qy', '--prefix', folder, '--override-channels', '-c', 'conda-forge', conda);
  } catch (error) {
    throw error.code === 'ENOENT'
      ? new Error(`${conda} comes from conda-forge, which needs micromamba on PATH`)
      : error;
  }
}

/** Installs below `root` what is missing or out of date, and returns the folders of its programs, relative to `root`. */
export function install(root, name) {
  const pin = PINS[name];
  const needed = pin.needs ? install(root, pin.needs) : [];
  const folder = join(root, name);
  const receipt = join(folder, 'installed.json');
  if (!existsSync(receipt) || readFileSync(receipt, 'utf8') !== JSON.stringify(pin)) {
    console.error(`Installing ${pin.npm ?? pin.conda}`);
    rmSync(folder, { recursive: true, force: true });
    (pin.npm ? fromNpm : fromConda)(folder, pin);
    writeFileSync(receipt, JSON.stringify(pin));
  }
  return [...needed, join(name, pin.npm ? NPM_PROGRAMS : 'bin')];
}
