/** The fields of `/proc/<pid>/stat` that matter here. */
export interface ProcStat {
  parentPid: number;
  group: number;
  session: number;
  tty: string | undefined;
  startTicks: string;
}

/** Linux reports times in hundredths of a second, whatever its own timer does. */
export const MS_PER_TICK = 10;

export function parseStat(text: string | undefined): ProcStat | undefined {
  // The name before these fields can hold spaces and brackets.
  const fields = text?.slice(text.lastIndexOf(')') + 2).split(' ') ?? [];
  const [state, parentPid, group, session, tty] = fields;
  const startTicks = fields[19];
  if (startTicks === undefined || state === 'Z' || state === 'X') return undefined;
  return {
    parentPid: Number(parentPid),
    group: Number(group),
    session: Number(session),
    tty: ttyPath(Number(tty)),
    startTicks,
  };
}

/** The real user, from `/proc/<pid>/status`. A kernel thread or a zombie has no memory, and counts as nobody's. */
export function owner(status: string | undefined): number | undefined {
  const uid = status?.match(/^Uid:\s+(\d+)[^]*^VmSize:/m)?.[1];
  return uid === undefined ? undefined : Number(uid);
}

/** A program that renames itself pads the rest of its arguments with NULs. */
export function parseArguments(cmdline: string | undefined): string[] {
  const argv = cmdline?.split('\0') ?? [];
  return argv.slice(0, argv.findLastIndex(Boolean) + 1);
}

function ttyPath(device: number): string | undefined {
  if (!device) return undefined;
  const major = (device >> 8) & 0xfff;
  const minor = (device & 0xff) | ((device >>> 12) & 0xfff00);
  if (major >= 136 && major <= 143) return `/dev/pts/${(major - 136) * 256 + minor}`;
  return major === 4 && minor < 64 ? `/dev/tty${minor}` : `/dev/char/${major}:${minor}`;
}
