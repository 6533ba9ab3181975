// npm runs this to make a checkout installable. A global install from git needs help twice over (npm/cli#8440).
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

// First, it leaves out the dev dependencies, which are all that there is to bundle.
await import('./install.mjs');
await import('./build.mjs');

// Second, it links the package's place to its temporary clone, unpacks through that link, and deletes the clone.
const { _PACOTE_NO_PREPARE_: isGitInstall, npm_config_global_prefix: prefix = '' } = process.env;
const place = join(prefix, 'lib/node_modules/fleetwatch');
const clone = realpathSync(join(import.meta.dirname, '..'));
if (isGitInstall && existsSync(place) && lstatSync(place).isSymbolicLink() && realpathSync(place) === clone) {
  unlinkSync(place);
  mkdirSync(place);
}
