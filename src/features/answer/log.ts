// The private record of all that was written to an agent: one JSON object a line.
import { closeSync, constants, fchmodSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../adapters/answering.ts';
import { logError } from '../../machine/log.ts';
import { assertTouchable } from '../../machine/own-files.ts';
import type { Decision, DeliveryResult } from '../../session/reply.ts';
import { requestInRow } from '../../session/request-text.ts';
import type { SessionState } from '../../session/state.ts';
import type { Request } from '../../session/verdict.ts';

/** Opening a FIFO that has taken the log's place must fail, not wait. */
const APPEND = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NONBLOCK;

/** What is about to be written to a session. */
export interface Act {
  /** Absent for a prompt or an interruption. */
  request?: Request;
  said: Decision | { type: 'prompt'; text: string } | { type: 'interrupt' };
}

/**
 * Opens the log first, so that nothing is sent which could not be recorded. The returned function adds the entry, or with
 * no result adds none, and closes the file.
 */
export function openLogEntry(
  stateFolder: string,
  state: SessionState,
  { request, said }: Act,
  now: number,
): (result?: DeliveryResult) => void {
  let file: number;
  try {
    assertTouchable(stateFolder);
    mkdirSync(stateFolder, { recursive: true, mode: 0o700 });
    file = openSync(join(stateFolder, 'answers.jsonl'), APPEND, 0o600);
    fchmodSync(file, 0o600);
  } catch (error) {
    throw new Refusal(`the log of answers cannot be written (${(error as Error).message})`);
  }
  const entry = {
    at: new Date(now).toISOString(),
    source: state.host,
    vendor: state.vendor,
    session_id: state.id,
    project: state.project,
    request_id: request?.answerId ?? null,
    asked: request ? requestInRow(request, state.session.meta.cwd) : null,
    said: withoutSecrets(said, request),
  };
  return (result) => {
    try {
      if (result) writeSync(file, `${JSON.stringify({ ...entry, ...result })}\n`);
    } catch (error) {
      // It has been sent, and a full disk must not make it look as if it had failed.
      logError('answer-not-logged', error);
    }
    closeSync(file);
  };
}

function withoutSecrets(said: Act['said'], request: Request | undefined): Act['said'] {
  const action = request?.action;
  if (said.type !== 'answers' || action?.type !== 'question') return said;
  return { ...said, answers: said.answers.map((answer, at) => (action.questions[at]?.secret ? ['(secret)'] : answer)) };
}
