import type { Session } from '../session/session.ts';
import { counted } from '../text/counts.ts';
import type { Context } from './context.ts';

/** Says what an exported record lacks. */
export function warnOfDamage(context: Context, { warning, badLines }: Session): void {
  if (warning) context.warn(warning);
  else if (badLines > 0) context.warn(`skipped ${counted(badLines, 'line')} that could not be read`);
}
