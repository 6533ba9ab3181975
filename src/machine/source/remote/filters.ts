// Runs `grep` and `awk` on the host, so that a search or a count does not send whole transcripts over the link. A host
// that lacks either only sends more.
import { quoteArgv } from '../../../shell/quote.ts';
import type { ByteRange, BytePatterns, FileInfo, LineFilter } from '../source.ts';
import type { Link } from './link.ts';
import { inGroups, isAbsolutePath, TAG } from './arguments.ts';

/** A host that is silent for 13 s counts as down, and busybox's grep reads only some 20 MB a second. */
const MAX_BYTES_PER_GREP = 128 * 2 ** 20;
const LF = 0x0a;
const GAP_MARK = Buffer.from(`\n${TAG} `);

/**
 * Prints the lines that are kept, and for each run of the others a mark with its length. A range's first and last lines
 * may be cut, so they are always kept. So is a line with a second record glued on, as a writer that crashed leaves it.
 */
const KEEP_LINES = String.raw`
function keep() { if (gap) print "${TAG} " gap; gap = 0; print line }
NR > 1 {
  if (NR > 2 && substr(line, 1, 256) ~ ENVIRON["DROP"] && line !~ /[^:,[ ][{]"/ &&
      (ENVIRON["UNLESS"] == "" || tolower(line) !~ ENVIRON["UNLESS"])) gap += length(line) + 1
  else keep()
}
{ line = $0 }
END { keep() }`;

export const FILTER_FUNCTIONS = `
fw_filter() { { fw_range "$1" $2 $3; echo; } | DROP=$4 UNLESS=$5 LC_ALL=C awk ${quoteArgv([KEEP_LINES])}; }`;

export async function filesLacking(link: Link, files: readonly FileInfo[], patterns: BytePatterns): Promise<string[]> {
  const expressions = quoteArgv(['grep', '-LiE', ...patterns.flatMap((pattern) => ['-e', pattern])]);
  const replies = await Promise.all(
    inGrepSizedGroups(files).map((paths) =>
      link.requestBytes(`LC_ALL=C ${expressions} ${quoteArgv(paths)} </dev/null`),
    ),
  );
  return replies.flatMap((body) => body.toString().split('\n').slice(0, -1));
}

/** grep names one file a line, so a name with a line break is left out. So is a file that is too long for one call. */
function inGrepSizedGroups(files: readonly FileInfo[]): string[][] {
  const groups: string[][] = [];
  let bytes = Infinity;
  for (const { path, size } of files) {
    if (size > MAX_BYTES_PER_GREP || path.includes('\n')) continue;
    if (bytes + size > MAX_BYTES_PER_GREP) {
      groups.push([]);
      bytes = 0;
    }
    bytes += size;
    groups.at(-1)?.push(path);
  }
  return groups.flatMap((paths) => inGroups(paths));
}

/** `undefined` if the reply does not add up, as when the file has shrunk or its NULs have confused awk. */
export async function readFiltered(link: Link, range: ByteRange, filter: LineFilter): Promise<Buffer | undefined> {
  const { path, offset, length } = range;
  if (!isAbsolutePath(path)) return undefined;
  const words = [path, String(offset), String(length), filter.drop.source, filter.unless?.join('|') ?? ''];
  const body = await link.requestBytes(`fw_check ${quoteArgv([path])} && ${quoteArgv(['fw_filter', ...words])}`);

  const bytes = Buffer.alloc(length + 1, ' ');
  let [from, filled] = [0, 0];
  for (let mark = body.indexOf(GAP_MARK); mark >= 0 && filled <= length; mark = body.indexOf(GAP_MARK, from)) {
    filled += body.copy(bytes, filled, from, mark + 1);
    from = body.indexOf(LF, mark + 1) + 1 || body.length;
    filled += Number(body.toString('latin1', mark + GAP_MARK.length, from));
    bytes[filled - 1] = LF;
  }
  if (filled + body.length - from !== bytes.length) return undefined;
  body.copy(bytes, filled, from);
  return bytes.subarray(0, length);
}
