import { setTimeout as sleep } from 'node:timers/promises';
import { quoteArgv } from '../../../shell/quote.ts';
import { parseStallingMounts, unseenPathIn } from '../mounts.ts';
import { inGroups } from './arguments.ts';
import type { Link } from './link.ts';

const ANSWER_TIMEOUT_MS = 1000;
const RECHECK_MS = 2000;

/**
 * `fw_probe` asks a mount for a name in the background, so the mount is dead for as long as that process lives.
 * `fw_stalls` resolves a path a name at a time, and stops before it would touch one of the mounts in `$fw_dead`.
 */
export const MOUNT_FUNCTIONS = `
fw_probes=
trap '[ "$fw_probes" ] && kill -s KILL $fw_probes' EXIT
trap exit HUP PIPE TERM
fw_probe() { for fw_path do [ -e "$fw_path" ] >/dev/null & fw_out="$fw_out $!"; done; fw_probes=$fw_out; }
fw_waiting() { (:); fw_out=; for fw_pid in $fw_probes; do kill -0 $fw_pid && fw_out="$fw_out $fw_pid"; done; fw_probes=$fw_out; }
fw_stalls() {
  fw_rest=$1/ fw_real= fw_links=0
  while [ "$fw_rest" ]; do
    fw_name=\${fw_rest%%/*} fw_rest=\${fw_rest#*/}
    case $fw_name in '' | .) continue ;; ..) fw_real=\${fw_real%/*}; continue ;; esac
    case $fw_dead in *"//$fw_real/$fw_name//"*) return 0 ;; esac
    if [ -L "$fw_real/$fw_name" ] && [ $((fw_links += 1)) -le 40 ]; then
      fw_rest=$(readlink "$fw_real/$fw_name")/$fw_rest
      case $fw_rest in /*) fw_real= ;; esac
    else fw_real=$fw_real/$fw_name; fi
  done
  return 1
}
fw_sift() { fw_dead=$1; shift; for fw_path do fw_stalls "$fw_path"; fw_out=$fw_out$?; done; }`;

export async function readStallingMounts(link: Link): Promise<string[]> {
  const { body } = await link.request('fw_out=$(cat /proc/self/mounts || /sbin/mount)');
  return [...parseStallingMounts(body.toString()).keys()];
}

/** The mounts that do not answer one link's shell, and the paths that lead into them. */
export class DeadMounts {
  readonly #link: Link;
  /** By the pid of its probe. */
  #mounts = new Map<string, string>();
  readonly #verdicts = new Map<string, boolean>();
  #checkedAt = 0;

  constructor(link: Link) {
    this.#link = link;
  }

  get paths(): string[] {
    return [...this.#mounts.values()];
  }

  async probe(mounts: readonly string[]): Promise<void> {
    const { body } = await this.#link.request(`fw_probe ${quoteArgv(mounts.map(unseenPathIn))}`);
    const pids = body.toString().trim().split(' ');
    this.#mounts = new Map(mounts.map((mount, index) => [pids[index] ?? '', mount]));
    for (let waited = 0; waited < ANSWER_TIMEOUT_MS && this.#mounts.size > 0; waited += ANSWER_TIMEOUT_MS / 4) {
      await sleep(ANSWER_TIMEOUT_MS / 4);
      await this.#dropAnswered();
    }
  }

  /** For each path, whether it leads into a dead mount. */
  async sift(paths: readonly string[]): Promise<boolean[]> {
    if (performance.now() - this.#checkedAt > RECHECK_MS) await this.#dropAnswered();
    const verdicts = new Map(paths.map((path) => [path, this.#verdicts.get(path)]));
    const groups = inGroups(paths.filter((path) => verdicts.get(path) === undefined));
    const dead = `//${this.paths.join('//')}//`;
    const replies = await Promise.all(
      groups.map((group) => this.#link.request(`fw_sift ${quoteArgv([dead, ...group])}`)),
    );
    const statuses = replies.map(({ body }) => body.toString()).join('');
    for (const [index, path] of groups.flat().entries())
      for (const known of [verdicts, this.#verdicts]) known.set(path, statuses[index] === '0');
    return paths.map((path) => verdicts.get(path) ?? false);
  }

  async #dropAnswered(): Promise<void> {
    this.#checkedAt = performance.now();
    const waiting = (await this.#link.request('fw_waiting')).body.toString().split(' ');
    this.#mounts = new Map([...this.#mounts].filter(([pid]) => waiting.includes(pid)));
    // A symlink may have changed since, too.
    this.#verdicts.clear();
  }
}
