import type { Meta, SessionEvent } from '../../../session/events.ts';
import { asText, type Json } from '../../../store/json.ts';
import { projectFolder } from '../store.ts';
import type { ClaudeState } from './state.ts';

/** An event for the fields that differ from those last reported, if any do. */
export function changedMeta(state: ClaudeState, meta: Meta): SessionEvent[] {
  let changes: Meta | undefined;
  let field: keyof Meta;
  for (field in meta) {
    if (meta[field] !== undefined && meta[field] !== state.meta[field]) changes = { ...changes, [field]: meta[field] };
  }
  if (!changes) return [];
  Object.assign(state.meta, changes);
  return [{ kind: 'meta', ...changes }];
}

/** Reads the fields that every conversation record repeats: folder, branch and version. */
export function readEnvelope(record: Json, state: ClaudeState, forkedFrom: string | undefined): SessionEvent[] {
  const branch = asText(record.gitBranch);
  return changedMeta(state, {
    cwd: sessionFolder(asText(record.cwd), state),
    branch: branch && branch !== 'HEAD' ? branch : undefined,
    version: asText(record.version),
    headless: asText(record.entrypoint)?.startsWith('sdk'),
    parent: state.isSubagent ? asText(record.sessionId) : undefined,
    forkedFrom,
  });
}

/** A record's `cwd` follows the agent's `cd`. The session's folder is the first, or the one its file is stored under. */
function sessionFolder(cwd: string | undefined, state: ClaudeState): string | undefined {
  if (!cwd || cwd === state.shellCwd) return undefined;
  state.shellCwd = cwd;
  return state.meta.cwd === undefined || projectFolder(cwd) === state.folder ? cwd : undefined;
}
