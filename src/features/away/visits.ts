import { asNumber } from '../../store/json.ts';
import { readState } from '../../store/state-file.ts';

/** When a dashboard was first opened. A turn that ended before then is no news. */
export function firstVisit(visitsFile: string | undefined): number | undefined {
  return visitsFile === undefined ? undefined : asNumber(readState(visitsFile).firstAt);
}
