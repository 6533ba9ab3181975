import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function build(project) {
  const folder = mkdtempSync(join(tmpdir(), 'fleetwatch-built-'));
  writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
  execFileSync(process.execPath, [join(import.meta.dirname, '../../scripts/build.mjs'), join(folder, 'dist')], {
    stdio: 'inherit',
  });
  project.provide('builtCli', join(folder, 'dist/cli.js'));
  return () => rmSync(folder, { recursive: true });
}
