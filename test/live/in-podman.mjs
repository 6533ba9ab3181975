// A probe for which the agents run in a real podman container. Its arguments are the command: `node dist/cli.js --json`.
// The box's tmux server is started in there, and so is every pane. The home is shared, so both sides list each session.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { podmanIn } from '../support/podman.mjs';

const FOLDER = '/home/podman';
const engine = podmanIn(FOLDER);
if (!existsSync(FOLDER)) {
  const { HOME, LANG, PATH, SHELL, TMPDIR, TMUX_TMPDIR } = process.env;
  engine.buildImage();
  engine.start('box', {
    folders: [HOME, TMPDIR, '/home/agents', dirname(process.execPath)],
    env: { HOME, LANG, PATH, SHELL, TMPDIR, TMUX_TMPDIR },
    command: ['sh', '-c', 'tmux -D; exit'],
  });
}
const [program, ...words] = process.argv.slice(2);
const options = { env: { ...process.env, ...engine.env }, stdio: 'inherit' };
process.exitCode = spawnSync(program, [...words, '--host', 'podman://box'], options).status ?? 1;
