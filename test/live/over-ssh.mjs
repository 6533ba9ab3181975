// A probe that reads the box through a real sshd. Its arguments are the command: `node dist/cli.js --json`.
import { spawnSync } from 'node:child_process';
import { startSshd } from '../support/sshd.mjs';

const [program, ...words] = process.argv.slice(2);
// What a login's rc file would set.
const settings = Object.entries(process.env).filter(([name]) => /(_HOME|_DIR|TMPDIR)$/.test(name));
const host = await startSshd({ home: process.env.HOME, env: Object.fromEntries(settings) });
const { status } = spawnSync(program, [...words, '--no-local', '--host', 'box'], { env: host.env, stdio: 'inherit' });
host.stop();
process.exitCode = status ?? 1;
