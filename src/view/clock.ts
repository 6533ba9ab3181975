import { isSameDay } from 'date-fns/isSameDay';
import { lightFormat } from 'date-fns/lightFormat';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

// Coarse, so that an idle screen rarely changes. An age moves on at the next multiple of `tick`, so that those of fifty
// rows change in a few frames, not in fifty. The header's clock needs a frame each minute in any case.
const AGES = [
  { below: MINUTE, step: 10 * SECOND, tick: 5 * SECOND, unit: SECOND, suffix: 's' },
  { below: HOUR, step: MINUTE, tick: 20 * SECOND, unit: MINUTE, suffix: 'm' },
  { below: 2 * DAY, step: HOUR, tick: MINUTE, unit: HOUR, suffix: 'h' },
  { below: 1000 * DAY, step: DAY, tick: MINUTE, unit: DAY, suffix: 'd' },
];
const YEARS = { step: 365 * DAY, tick: MINUTE, unit: 365 * DAY, suffix: 'y' };

/** The time of one frame. It notes when the first of its answers will change, so that nothing need wake before then. */
export class Clock {
  readonly now: number;
  changesAt: number;

  constructor(now: number) {
    this.now = now;
    this.changesAt = now - (now % MINUTE) + MINUTE;
  }

  age(since: number): string {
    const elapsed = Math.max(0, this.now - since);
    const { step, tick, unit, suffix } = AGES.find(({ below }) => elapsed < below) ?? YEARS;
    const shown = elapsed - (elapsed % step);
    this.isBefore(Math.ceil((since + shown + step) / tick) * tick);
    return shown === 0 ? 'now' : `${shown / unit}${suffix}`;
  }

  ago(since: number): string {
    const age = this.age(since);
    return age === 'now' ? 'just now' : `${age} ago`;
  }

  countdown(to: number): string {
    const seconds = Math.max(0, Math.ceil((to - this.now) / SECOND));
    if (seconds > 0) this.isBefore(to - (seconds - 1) * SECOND);
    return duration(seconds * SECOND);
  }

  /** Also asks for a frame at that moment. */
  isBefore(moment: number): boolean {
    if (this.now < moment) this.changesAt = Math.min(this.changesAt, moment);
    return this.now < moment;
  }

  /** The time of day, after the date unless that is today's. */
  moment(at: number): string {
    return isSameDay(at, this.now) ? timeOfDay(at) : format(at, 'yyyy-MM-dd HH:mm');
  }
}

export const timeOfDay = (at: number): string => format(at, 'HH:mm');

// A transcript can hold any number where a time should be.
const format = (at: number, pattern: string): string =>
  Number.isNaN(new Date(at).getTime()) ? '' : lightFormat(at, pattern);

export function duration(ms: number): string {
  if (ms < 2 * MINUTE) return `${Math.round(ms / SECOND)}s`;
  if (ms < 2 * HOUR) return `${Math.round(ms / MINUTE)}m`;
  return ms < 2 * DAY ? `${Math.round(ms / HOUR)}h` : `${Math.round(ms / DAY)}d`;
}

/** Such as `1h 20m`, for a sum that is compared with others. */
export function hoursAndMinutes(ms: number): string {
  const minutes = Math.round(ms / MINUTE);
  if (ms < MINUTE) return duration(ms);
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
