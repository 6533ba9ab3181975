// Which sessions a reboot cut off. One that was resting leaves no sign of it, so the open ones are noted while watching.
import type { Source } from '../../machine/source/source.ts';
import type { SessionState } from '../../session/state.ts';
import { asNumber, asObjects, asText, asTexts } from '../../store/json.ts';
import { readState, writeState } from '../../store/state-file.ts';
import { chunkedFilter } from '../../text/chunks.ts';

/** The kernel derives its boot time from the clock, so it moves a little whenever the clock is set. */
const SAME_BOOT_MS = 60_000;
/** A shutdown ends the agents a moment before it ends fleetwatch, so they stay on the list for this long. */
const SHUTDOWN_MS = 60_000;
/** A turn that was left open for longer than this before the boot was more likely abandoned. */
const MAX_TURN_AGE_MS = 24 * 3_600_000;

interface HostBoot {
  host: string;
  /** On the host's clock. */
  bootAt: number;
  /** Session keys. */
  open: string[];
  cutOff: string[];
}

export class Reboots {
  readonly #file: string | undefined;
  readonly #boots = new Map<string, HostBoot>();
  /** By host and key, when each session that was lately open closed: `Infinity` while it is open. */
  readonly #closedAt = new Map<string, Map<string, number>>();
  readonly #openAmong = chunkedFilter(({ verdict }: SessionState) => verdict.state !== 'done');

  constructor(file: string | undefined) {
    this.#file = file;
  }

  /** Call it whenever a host has connected. */
  async checkHost(host: string, source: Source): Promise<void> {
    const bootAt = await bootTime(source);
    if (bootAt === undefined) return;
    const before = this.#boots.get(host) ?? this.#stored().find((boot) => boot.host === host);
    const hasRebooted = before !== undefined && Math.abs(before.bootAt - bootAt) > SAME_BOOT_MS;
    const { open = [], cutOff = [] } = hasRebooted ? { cutOff: before.open } : (before ?? {});
    this.#boots.set(host, { host, bootAt, open, cutOff });
    this.#closedAt.delete(host);
  }

  /** Writes the file only when the list of open sessions has changed. */
  noteOpen(host: string, sessions: readonly SessionState[], now: number): void {
    const boot = this.#boots.get(host);
    if (!boot) return;
    const closedAt = this.#closedAt.get(host) ?? new Map<string, number>();
    this.#closedAt.set(host, closedAt);
    for (const [key, at] of closedAt) {
      if (at === Infinity) closedAt.set(key, now);
      else if (now - at >= SHUTDOWN_MS) closedAt.delete(key);
    }
    for (const state of this.#openAmong(sessions)) if (state.host === host) closedAt.set(state.key, Infinity);
    const open = [...closedAt.keys()].sort();
    if (open.join() === boot.open.join()) return;
    boot.open = open;
    if (this.#file) writeState(this.#file, { hosts: [...this.#stored().filter((other) => other.host !== host), boot] });
  }

  /** When a session that has closed is next due to leave the list, which takes a call of `noteOpen`. */
  nextExpiry(now: number): number {
    const times = [...this.#closedAt.values()].flatMap((closedAt) => [...closedAt.values()]);
    return Math.min(...times.map((at) => at + SHUTDOWN_MS).filter((at) => at > now));
  }

  hasRebootedSince(time: number): boolean {
    return [...this.#boots.values()].some(({ bootAt }) => bootAt > time);
  }

  readonly wasCutOff = ({ key, host, verdict, session }: SessionState): boolean => {
    const boot = this.#boots.get(host);
    const quietBeforeBootMs = (boot?.bootAt ?? NaN) - (session.lastEventAt ?? NaN);
    if (!boot || verdict.state !== 'done' || !(quietBeforeBootMs > 0)) return false;
    return boot.cutOff.includes(key) || (session.turn?.phase === 'started' && quietBeforeBootMs < MAX_TURN_AGE_MS);
  };

  #stored(): HostBoot[] {
    return asObjects(this.#file && readState(this.#file).hosts).flatMap((entry) => {
      const [host, bootAt] = [asText(entry.host), asNumber(entry.bootAt)];
      return host && bootAt ? [{ host, bootAt, open: asTexts(entry.open), cutOff: asTexts(entry.cutOff) }] : [];
    });
  }
}

async function bootTime(source: Source): Promise<number | undefined> {
  const { platform } = await source.connect();
  const [reply] =
    platform === 'darwin'
      ? (await source.run([['sysctl', '-n', 'kern.boottime']])).map(({ stdout }) => stdout)
      : await source.read([{ path: '/proc/stat', offset: 0, length: 2 ** 20 }]);
  const seconds = /(?:^btime|\bsec =) (\d+)/m.exec(String(reply))?.[1];
  return seconds === undefined ? undefined : Number(seconds) * 1000;
}
