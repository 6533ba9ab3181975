// Reads and writes whole files on any host, with only `sh` and the usual tools there.
import type { Source } from '../../machine/source/source.ts';

const MAX_SETTINGS_BYTES = 4 * 2 ** 20;

// The new text is renamed into place, so the agent never reads half of it. A rename would replace a symlink and ignore the
// old file's mode, so links are followed first, even to a file that does not exist yet, and the mode is checked and copied.
const WRITE_SCRIPT = `exec 2>&1; f=$1; n=0
while [ -h "$f" ] && [ $((n += 1)) -le 40 ]; do
  to=$(readlink "$f"); case $to in /*) f=$to ;; *) f=\${f%/*}/$to ;; esac
done
if [ -h "$f" ] || { [ -e "$f" ] && [ ! -f "$f" ]; }; then echo it is not a regular file; exit 1; fi
if [ -e "$f" ] && [ ! -w "$f" ]; then echo it is read-only; exit 1; fi
[ "$2" = remove ] && exec rm -f "$f"
[ "$2" = private ] && umask 077 && mkdir -p "\${f%/*}"
new=$f.fleetwatch-$$
{ [ ! -e "$f" ] || cp -p "$f" "$new"; } && cat >"$new" && mv -f "$new" "$f" || { rm -f "$new"; exit 1; }`;

/** `undefined` if there is no such file. A byte order mark stays in the text. */
export async function readText(source: Source, path: string): Promise<string | undefined> {
  const [file] = await source.stat([path]);
  if (!file) return undefined;
  if (file.size > MAX_SETTINGS_BYTES) throw new Error(`it is over ${MAX_SETTINGS_BYTES / 2 ** 20} MiB`);
  const [bytes = Buffer.alloc(0)] = await source.read([{ path, offset: 0, length: file.size }]);
  if (bytes instanceof Error) throw bytes;
  const text = bytes.toString();
  if (!Buffer.from(text).equals(bytes) || text.includes('\0')) throw new Error('it is not UTF-8 text');
  return text;
}

/** `undefined` removes the file. A `private` one is made, with its folder, for the user alone. */
export async function writeText(
  source: Source,
  path: string,
  text: string | undefined,
  access: 'usual' | 'private' = 'usual',
): Promise<void> {
  const command = ['sh', '-c', WRITE_SCRIPT, 'sh', path, text === undefined ? 'remove' : access];
  const [result] = await source.run([command], text);
  if (result?.status !== 0) throw new Error(result?.stdout.trim() || 'it could not be written');
}
