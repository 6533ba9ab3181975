/** Longer than any marker, which is the secret and then a few numbers or what `dd` said. */
const MAX_MARKER_BYTES = 400;
/** `<7;` opens reply 7. `>7,0,12;` closes it, with a status and the body's length, or what `dd` said of that. */
const MARKER = /^(?:<(\d+)|>(\d+),(\d+),([^;]*));/;

export interface ReplyFrame {
  id: number;
  /** `undefined` if its length is not what the shell said: something else wrote into it. */
  body: Buffer | undefined;
  status: number;
}

/**
 * The shell's side of the protocol. Whatever a login leaves running shares our output, and can write into it at any
 * time. So each reply lies between two markers, which hold a secret that no file can know, and states its length.
 *
 * `fw_text` runs a script that leaves its reply in `$fw_out`. It keeps that until told, so that a spoiled reply can be
 * sent again without the script running twice. `fw_bytes` counts a script's output, which may be binary, with `dd`.
 */
export function framingFunctions(secret: string): string {
  return `set +efuvx; unset IFS CDPATH; exec 2>/dev/null 3>&1; cd /; LC_ALL=C
case $(LC_ALL=C dd </dev/null 2>&1) in *byte*) fw_block=65536 ;; *) fw_block=1 ;; esac
fw_open() { printf '${secret}<%s;' $1; }
fw_close() { printf '${secret}>%s,%s,%s;' "$@"; }
fw_text() {
  eval "fw_kept=\\$fw_$1"
  [ "$fw_kept" ] || { fw_out=; eval "$2" 3>&-; fw_kept=$?,$fw_out; eval "fw_$1=\\$fw_kept"; }
  fw_out=\${fw_kept#*,}
  fw_open $1; printf %s "$fw_out"; fw_close $1 \${fw_kept%%,*} \${#fw_out}
}
fw_bytes() { fw_open $1; fw_close $1 0 "$({ eval "$2" 2>/dev/null 3>&- | LC_ALL=C dd bs=$fw_block >&3; } 2>&1)"; }
`;
}

/** Cuts a shell's output into replies, and drops whatever comes between them. */
export class FrameSplitter {
  /** How much of a reply has arrived so far. */
  openBytes = 0;

  readonly #secret: Buffer;
  #open: { id: number; parts: Buffer[] } | undefined;
  /** The last bytes seen, which may be the start of a marker. */
  #undecided: Buffer = Buffer.alloc(0);

  constructor(secret: string) {
    this.#secret = Buffer.from(secret);
  }

  push(chunk: Buffer): ReplyFrame[] {
    const frames: ReplyFrame[] = [];
    let rest = Buffer.concat([this.#undecided, chunk]);
    let at: number;
    while ((at = rest.indexOf(this.#secret)) >= 0) {
      const start = at + this.#secret.length;
      const text = rest.toString('latin1', start, start + MAX_MARKER_BYTES);
      if (!text.includes(';') && text.length < MAX_MARKER_BYTES) break;
      // A marker that is itself spoiled ends the reply too, which is then asked for again.
      const [marker = '', opened, closed, status, length = ''] = MARKER.exec(text) ?? [];
      this.#keep(rest.subarray(0, at));
      if (closed !== undefined) {
        const isWhole = this.#open?.id === Number(closed) && this.openBytes === statedLength(length);
        const body = isWhole ? Buffer.concat(this.#open?.parts ?? []) : undefined;
        frames.push({ id: Number(closed), body, status: Number(status) });
      }
      this.#open = opened === undefined ? undefined : { id: Number(opened), parts: [] };
      this.openBytes = 0;
      rest = rest.subarray(start + marker.length);
    }
    const decided = at >= 0 ? at : Math.max(0, rest.length - this.#secret.length);
    this.#keep(rest.subarray(0, decided));
    this.#undecided = rest.subarray(decided);
    return frames;
  }

  #keep(bytes: Buffer): void {
    if (!this.#open) return;
    this.#open.parts.push(bytes);
    this.openBytes += bytes.length;
  }
}

/** A bare number, or `dd`'s report. One that counts no bytes was given blocks of one byte. */
function statedLength(text: string): number {
  return Number(/^(\d+) byte/m.exec(text)?.[1] ?? /^(\d+)(?:$|\+0 records)/.exec(text)?.[1]);
}
