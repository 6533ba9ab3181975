import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** If the build fails, so does each test that runs the command, and the others still say what they can. */
export default function build(project) {
  const folder = mkdtempSync(join(tmpdir(), 'fleetwatch-built-'));
  writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
  spawnSync(process.execPath, [join(import.meta.dirname, '../../scripts/build.mjs'), join(folder, 'dist')], {
    stdio: 'inherit',
  });
  project.provide('builtCli', join(folder, 'dist/cli.js'));
  return () => rmSync(folder, { recursive: true });
}
