import { spawn } from '@lydell/node-pty';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';

export interface TerminalOptions {
  env: Record<string, string | undefined>;
  cwd?: string;
  columns?: number;
  rows?: number;
}

const FRAME_START = '\x1b[?2026h';
const FRAME_END = '\x1b[?2026l';

/**
 * A pseudo-terminal hands over a frame in pieces, and a check between two of them would see parts of two screens. Ink marks
 * each frame's start and end, so this says how much of the text can be shown: all but a frame, or a mark, that has only begun.
 */
function showableLength(text: string) {
  const start = text.lastIndexOf(FRAME_START);
  if (start > text.lastIndexOf(FRAME_END)) return start;
  const escape = text.lastIndexOf('\x1b');
  return escape >= 0 && FRAME_START.startsWith(text.slice(escape)) ? escape : text.length;
}

function createEmulator(columns: number, rows: number) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  emulator.loadAddon(new Unicode11Addon());
  emulator.unicode.activeVersion = '11';
  return emulator;
}

/** Every cell of the screen, by row. `colour` is a palette index. */
export function cellsOf({ buffer: { active }, rows, cols }: xterm.Terminal) {
  return Array.from({ length: rows }, (_, y) =>
    Array.from({ length: cols }, (_, x) => {
      const cell = active.getLine(active.viewportY + y)!.getCell(x)!;
      const colour = cell.isFgDefault() ? undefined : cell.getFgColor();
      return {
        x,
        text: cell.getChars(),
        colour,
        bold: !!cell.isBold(),
        dim: !!cell.isDim(),
        inverse: !!cell.isInverse(),
      };
    }),
  );
}

/** Runs a program in a real pseudo-terminal, and shows what a person would see there. */
export function openTerminal([program, ...args]: string[], { env, cwd, columns = 120, rows = 30 }: TerminalOptions) {
  const emulator = createEmulator(columns, rows);
  const child = spawn(program!, args, { name: 'xterm-256color', cols: columns, rows, cwd, env });
  const watchers = new Set<() => void>();
  let output = '';
  let unshown = '';
  let running = true;

  child.onData((data) => {
    output += data;
    unshown += data;
    const length = showableLength(unshown);
    emulator.write(unshown.slice(0, length), () => watchers.forEach((watcher) => watcher()));
    unshown = unshown.slice(length);
  });
  const exited = new Promise<{ exitCode: number; signal?: number }>((resolve) => {
    child.onExit((ending) => {
      running = false;
      emulator.write(unshown, () => resolve(ending));
    });
  });

  function screen() {
    const buffer = emulator.buffer.active;
    const row = (y: number) => buffer.getLine(buffer.viewportY + y)?.translateToString(true, 0, emulator.cols) ?? '';
    return Array.from({ length: emulator.rows }, (_, y) => row(y).trimEnd()).join('\n');
  }

  /** Resolves, with the screen, as soon as the output makes it match. */
  function waitFor(wanted: string | RegExp | ((screen: string) => boolean), timeout = 30_000) {
    const matches = (text: string) =>
      typeof wanted === 'string' ? text.includes(wanted) : wanted instanceof RegExp ? wanted.test(text) : wanted(text);
    return new Promise<string>((resolve, reject) => {
      const timer = setTimeout(() => {
        watchers.delete(watcher);
        reject(new Error(`The screen never showed ${String(wanted)}:\n${screen()}`));
      }, timeout);
      function watcher() {
        const text = screen();
        if (!matches(text)) return;
        clearTimeout(timer);
        watchers.delete(watcher);
        resolve(text);
      }
      watchers.add(watcher);
      watcher();
    });
  }

  return {
    pid: child.pid,
    emulator,
    exited,
    screen,
    waitFor,
    /** Every byte written so far, escape sequences included. */
    output: () => output,
    type: (keys: string) => child.write(keys),
    resize(newColumns: number, newRows: number) {
      emulator.resize(newColumns, newRows);
      child.resize(newColumns, newRows);
    },
    /** Closes the terminal's side, as closing its window does. */
    hangUp: () => (child as unknown as { destroy(): void }).destroy(),
    kill(signal = 'SIGKILL') {
      if (running) child.kill(signal);
    },
  };
}
