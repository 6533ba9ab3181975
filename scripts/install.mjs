// Installs the dependencies unless those versions are there, and applies patches/ to them. It is safe to run again.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const read = (...path) => readFileSync(join(root, ...path), 'utf8');
const { devDependencies } = JSON.parse(read('package.json'));

/** Each dependency is pinned to one version. */
function isInstalled([name, version]) {
  const manifest = join('node_modules', name, 'package.json');
  return existsSync(join(root, manifest)) && JSON.parse(read(manifest)).version === version;
}

if (!Object.entries(devDependencies).every(isInstalled)) {
  // Under `npm install -g`, the environment would make this install global too.
  const here = ['--global=false', '--location=project', `--prefix=${root}`];
  execFileSync('npm', ['ci', ...here, '--include=dev', '--ignore-scripts', '--loglevel=error'], {
    cwd: root,
    stdio: ['ignore', process.stderr, process.stderr],
  });
}

const { applyPatch, parsePatch } = await import('diff');
const patchedTexts = new Map();
for (const name of readdirSync(join(root, 'patches')).filter((file) => file.endsWith('.patch'))) {
  for (const change of parsePatch(read('patches', name))) {
    // The library's own file is kept beside the patched one, so that an edited patch applies to the original again.
    const [file, original] = [change.newFileName, `${change.newFileName}.orig`];
    if (!existsSync(join(root, original))) copyFileSync(join(root, file), join(root, original));
    const text = applyPatch(patchedTexts.get(file) ?? read(original), change);
    if (text === false) throw new Error(`patches/${name} no longer applies to ${file}`);
    patchedTexts.set(file, text);
  }
}
for (const [file, text] of patchedTexts) if (text !== read(file)) writeFileSync(join(root, file), text);
