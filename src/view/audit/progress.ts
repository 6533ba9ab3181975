import { cut, span } from '../line.ts';
import { byteSize } from '../numbers.ts';
import { paint } from '../paint.ts';

const FIRST_DRAW_DELAY_MS = 500;
const REDRAW_INTERVAL_MS = 100;
const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\u001b[K';

export interface ProgressBar {
  update: (doneBytes: number, totalBytes: number) => void;
  clear: () => void;
}

/** Shows only on a terminal, and only once the work has proved long. */
export function progressBar(
  stream: { isTTY?: boolean; columns?: number; write: (text: string) => unknown },
  now: () => number,
): ProgressBar {
  let nextDrawAt = now() + FIRST_DRAW_DELAY_MS;
  let isShown = false;
  return {
    update(done, total) {
      if (!stream.isTTY || total === 0 || now() < nextDrawAt) return;
      nextDrawAt = now() + REDRAW_INTERVAL_MS;
      isShown = true;
      const bar = '█'.repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '░');
      const line = [span(`Reading ${bar} ${byteSize(done)} of ${byteSize(total)}`)];
      stream.write(CLEAR_LINE + paint(cut(line, (stream.columns || 80) - 1), false));
    },
    clear() {
      if (isShown) stream.write(CLEAR_LINE);
      isShown = false;
    },
  };
}
