// Reads a call's outcome from the text that Codex sends to the model as the call's output.
import type { Outcome } from '../../../session/events.ts';
import { asNumber, asObject, asText, parseJson } from '../../../store/json.ts';
import { textOf } from '../../shared/content.ts';

export interface CallEnding {
  outcome: Outcome;
  exitCode?: number;
  output: string;
}

/** Either the call has ended, or its process runs on under a number. */
export type CallAnswer = CallEnding | { process: string; output: string };

// A header ends at its first "Output:" line, so nothing that a command prints can pass for one. Only the command
// itself, which some versions repeat, can span lines.
const HEADER =
  /^(?:Command: [^]*?\n(?=Chunk ID: |Wall time: ))?((?:(?:Chunk ID:|Wall time:|Exit code:|Process (?:exited|running) with|Original token count:|Total output lines:|Warning:) .*(?:\n|$))+)(?:Output:(?:\n|$)|$)/;
const EXIT_CODE = /^(?:Exit code:|Process exited with code) (-?\d+)/m;
const PROCESS = /^Process running with session ID (\d+)/m;
const FAILURE =
  /^(execution error:|[\w.]+ (verification )?failed\b|failed (to|in)\b|unsupported (custom tool )?call|patch rejected|approval policy is|tool call error|err: |unable to |Fatal error|(Wall time: .*\n)?aborted( by user.*)?$)/i;
const REFUSAL = /rejected by user|^user (rejected|cancelled) MCP tool call/;

export function parseAnswer(content: unknown): CallAnswer {
  const text = textOf(asObject(content).content ?? content);
  const header = HEADER.exec(text);
  if (header) {
    const [whole, fields = ''] = header;
    const output = text.slice(whole.length);
    const code = EXIT_CODE.exec(fields)?.[1];
    if (code !== undefined) return exited(Number(code), output);
    const process = PROCESS.exec(fields)?.[1];
    return process === undefined ? withoutStatus(output) : { process, output };
  }
  const wrapper = asObject(text.startsWith('{') && text.includes('"exit_code"') ? parseJson(text) : content);
  const code = asNumber(asObject(wrapper.metadata).exit_code);
  if (code !== undefined) return exited(code, asText(wrapper.output) ?? '');
  return asObject(content).success === false ? unsuccessful(text) : withoutStatus(text);
}

/** What a cell prints when it passes on a command's whole result. */
export function parsePrinted(text: string): CallAnswer | undefined {
  const result = asObject(text.startsWith('{') ? parseJson(text) : undefined);
  const [output, code, process] = [asText(result.output), asNumber(result.exit_code), asNumber(result.session_id)];
  if (output === undefined) return undefined;
  if (code !== undefined) return exited(code, output);
  return process === undefined ? undefined : { process: String(process), output };
}

/** Codex writes -1 where there was no process to give a status. */
export function exited(exitCode: number, output: string): CallEnding {
  return exitCode === -1 ? unsuccessful(output) : { outcome: exitCode === 0 ? 'ok' : 'failed', exitCode, output };
}

/** Codex marks its own rejections "declined" too. Only the message shows that a person refused. */
export function unsuccessful(output: string): CallEnding {
  return { outcome: REFUSAL.test(output) ? 'declined' : 'failed', output };
}

function withoutStatus(output: string): CallEnding {
  const failed = FAILURE.test(output) || (output.length < 100 && REFUSAL.test(output));
  return failed ? unsuccessful(output) : { outcome: 'ok', output };
}
