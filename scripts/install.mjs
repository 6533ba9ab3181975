// Installs the dependencies unless they are there, so that `npm start` and `npm test` work on a fresh checkout.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const { devDependencies = {} } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

if (!Object.keys(devDependencies).every((name) => existsSync(join(root, 'node_modules', name)))) {
  // Under `npm install -g`, the environment would make this install global too.
  const here = ['--global=false', '--location=project', `--prefix=${root}`];
  execFileSync('npm', ['ci', ...here, '--include=dev', '--ignore-scripts', '--loglevel=error'], {
    cwd: root,
    stdio: ['ignore', process.stderr, process.stderr],
  });
}
