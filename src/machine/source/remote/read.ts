import { randomBytes } from 'node:crypto';
import { quoteArgv } from '../../../shell/quote.ts';
import { readError, type ByteRange } from '../source.ts';
import type { Link } from './link.ts';
import { MIN_SLICE_BYTES, type ReadSlicer } from './slicer.ts';
import { inGroups, isAbsolutePath } from './arguments.ts';

/** The error code for each status of `fw_check`. */
const ERROR_CODES = [undefined, 'ENOENT', 'EISDIR', 'EACCES'];

/**
 * `head` prints each file's name above its bytes. Led by this random spelling of `/`, that line cannot be forged by a
 * file's content, so one fork can read many files.
 */
const ROOT = [...randomBytes(40)].map((byte) => ['/.', '//', '/./'][byte % 3]).join('');
const HEADING = Buffer.from(`\n==> ${ROOT}`);
const HEADING_END = ' <==\n';
/** A name that `head` prints as it is, and that the shell neither splits nor expands. */
const PLAIN_PATH = /^[\w/.@%+,-]+$/;
const BLOCK_BYTES = 4096;

export const READ_FUNCTIONS = `
fw_check() { [ -e "$1" ] || return 1; [ -f "$1" ] || return 2; [ -r "$1" ] || return 3; }
fw_heads() {
  fw_length=$1 fw_readable=; shift
  for fw_path do fw_check "$fw_path" && fw_readable="$fw_readable ${ROOT}$fw_path"; printf $?; done
  echo; [ "$fw_readable" ] && LC_ALL=C head -c $fw_length $fw_readable ${ROOT}/dev/null
}
case $(tail --help 2>&1 </dev/null) in
  # busybox's tail reads its way to an offset, where dd seeks.
  *BusyBox*) fw_range() { { dd bs=1 skip=$2 count=0 && head -c $3; } <"$1"; } ;;
  *) fw_range() { LC_ALL=C tail -c +$(($2 + 1)) "$1" | LC_ALL=C head -c $3; } ;;
esac`;

export function read(link: Link, slicer: ReadSlicer, ranges: readonly ByteRange[]): Promise<(Buffer | Error)[]> {
  const heads = ranges.filter(isSmallHead);
  const together = new Map<string, Promise<Map<string, Buffer | Error>>>();
  for (const length of new Set(heads.map((head) => head.length))) {
    for (const paths of inGroups(heads.filter((head) => head.length === length).map((head) => head.path))) {
      const reply = readHeads(link, paths, length);
      for (const path of paths) together.set(keyOf({ path, offset: 0, length }), reply);
    }
  }
  return Promise.all(
    ranges.map(async (range) => {
      const reply = together.get(keyOf(range));
      if (!reply) return slicer.read(range, (slice) => readRange(link, slice));
      // With no heading, the file went between the check and the read.
      return (await reply).get(range.path) ?? readError('ENOENT');
    }),
  );
}

/** What is asked of `/proc` is only an upper bound. */
function isSmallHead({ path, offset, length }: ByteRange): boolean {
  return (
    offset === 0 && length > 0 && (length <= MIN_SLICE_BYTES || path.startsWith('/proc/')) && PLAIN_PATH.test(path)
  );
}

async function readRange(link: Link, { path, offset, length }: ByteRange): Promise<Buffer | Error> {
  if (!isAbsolutePath(path)) return readError('ENOENT');
  const bytes = commandFor({ path, offset, length });
  const body = await link.requestBytes(
    `fw_check ${quoteArgv([path])}; fw_status=$?; printf $fw_status; [ $fw_status = 0 ] && ${bytes}`,
  );
  const status = Number(body.toString('latin1', 0, 1));
  return status === 0 ? body.subarray(1) : readError(ERROR_CODES[status]);
}

function commandFor({ path, offset, length }: ByteRange): string {
  // BSD's head refuses a count of 0.
  if (length === 0) return ':';
  // A database is read in hundreds of whole pages, and starting processes is most of what each costs.
  if (offset > 0 && offset % BLOCK_BYTES === 0 && length % BLOCK_BYTES === 0)
    return `dd ${quoteArgv([`if=${path}`])} bs=${BLOCK_BYTES} skip=${offset / BLOCK_BYTES} count=${length / BLOCK_BYTES} 2>/dev/null`;
  return `fw_range ${quoteArgv([path])} ${offset} ${length}`;
}

async function readHeads(link: Link, paths: readonly string[], length: number): Promise<Map<string, Buffer | Error>> {
  const body = await link.requestBytes(`fw_heads ${length} ${quoteArgv(paths)}`);
  const results = new Map<string, Buffer | Error>();
  for (const [index, path] of paths.entries()) {
    const code = ERROR_CODES[Number(body.toString('latin1', index, index + 1))];
    if (code) results.set(path, readError(code));
  }
  for (let at = body.indexOf(HEADING), next; at >= 0 && (next = body.indexOf(HEADING, at + 1)) >= 0; at = next) {
    const nameEnd = body.indexOf(HEADING_END, at);
    const path = body.toString('latin1', at + HEADING.length, nameEnd);
    results.set(path, body.subarray(nameEnd + HEADING_END.length, next));
  }
  return results;
}

function keyOf({ path, offset, length }: ByteRange): string {
  return `${offset} ${length} ${path}`;
}
