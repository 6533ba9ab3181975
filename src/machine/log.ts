// The debug log that FLEETWATCH_LOG=FILE turns on: one JSON object a line. People attach it to bug reports, so it holds
// ids, paths, counts and fleetwatch's own words, and never text from a transcript, a pane or a command line.
import { constants, openSync, readFileSync, writeSync } from 'node:fs';
import type { SourceMap, SourceMapPayload } from 'node:module';
import { assertTouchable } from './own-files.ts';

type LogFacts = Readonly<Record<string, string | number | boolean | null | undefined | readonly (string | number)[]>>;

let descriptor: number | undefined;
const sourceMaps = new Map<string, SourceMap | undefined>();

export function openLog(file: string): void {
  try {
    assertTouchable(file);
    // Without O_NONBLOCK, a FIFO would wait for its reader.
    descriptor = openSync(
      file,
      constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NONBLOCK,
      0o600,
    );
  } catch (error) {
    throw new Error(`cannot write FLEETWATCH_LOG: ${(error as Error).message}`, { cause: error });
  }
}

/** Does nothing unless the log is open. */
export function log(event: string, facts: LogFacts = {}): void {
  if (descriptor === undefined) return;
  try {
    writeSync(descriptor, `${JSON.stringify({ at: new Date().toISOString(), pid: process.pid, event, ...facts })}\n`);
  } catch {
    // A full disk must not stop the dashboard that is being debugged.
    descriptor = undefined;
  }
}

/** Logs an error's class, code and stack. Its message is left out, since parsers quote their input there. */
export function logError(event: string, error: unknown, facts: LogFacts = {}): void {
  if (descriptor === undefined) return;
  if (!(error instanceof Error)) return log(event, { ...facts, error: typeof error });
  const { name, message, code, stack = '' } = error as NodeJS.ErrnoException;
  // A message can have lines that look like frames, so only what follows it in the stack is trusted.
  const start = stack.indexOf(`${message}\n    at `);
  const frames = start < 0 ? [] : stack.slice(start + message.length).matchAll(FRAME);
  log(event, {
    ...facts,
    error: name,
    code,
    stack: [...frames].map(([, file = '', line, column]) => sourcePosition(file, Number(line), Number(column))),
  });
}

/**
 * For an exception in fleetwatch's own code that should cost one row, not the process. Returns the words for that row.
 * The tests set FLEETWATCH_RETHROW, so that no such fault passes them unseen.
 */
export function reportFault(task: string, error: unknown, facts: LogFacts): string {
  logError(`failed while ${task}`, error, facts);
  if (process.env.FLEETWATCH_RETHROW) throw error;
  const kind = error instanceof Error ? error.name : 'exception';
  return `fleetwatch failed while ${task} (${kind}); FLEETWATCH_LOG=FILE records where`;
}

const FRAME = /^ +at (?:.*? \(|async )?(.+):(\d+):(\d+)\)?$/gm;

/** The bundle is minified, so a position in it is looked up in the source map that the build puts beside it. */
function sourcePosition(file: string, line: number, column: number): string {
  if (!sourceMaps.has(file)) sourceMaps.set(file, readSourceMap(file));
  const found = sourceMaps.get(file)?.findEntry(line - 1, column - 1);
  return found && 'originalSource' in found
    ? `${found.originalSource}:${found.originalLine + 1}:${found.originalColumn + 1}`
    : `${file}:${line}:${column}`;
}

function readSourceMap(file: string): SourceMap | undefined {
  try {
    const { SourceMap } = process.getBuiltinModule('node:module');
    return new SourceMap(JSON.parse(readFileSync(`${file}.map`, 'utf8')) as SourceMapPayload);
  } catch {
    return undefined;
  }
}
