// Reads what the waiting hooks have been asked, and finds the one behind a session's dialog.
import { isDeepStrictEqual } from 'node:util';
import { type FileInfo, FileList } from '../../../machine/source/file-list.ts';
import type { Watch } from '../../../machine/source/source.ts';
import type { Action } from '../../../session/events.ts';
import { type SessionState, withSubagents } from '../../../session/state.ts';
import { asNumber, asObject, asObjects, asText, type Json, parseJson } from '../../../store/json.ts';
import { digest } from '../../../text/digest.ts';
import type { HomeAccess, ListedRequest, RequestWatch } from '../../answering.ts';
import { detailLines, questionsAsked } from '../../shared/asked.ts';
import { hookStore } from '../../shared/hook-store.ts';
import { actionOf } from '../records/tools.ts';

export interface WaitingHook {
  /** The path of its files, less the extension. */
  files: string;
  claudePid: number;
  waitBegan: number;
  sessionId?: string;
  /** The subagent that asks. */
  agentId?: string;
  input: Json;
  /** As a transcript would have it. */
  action: Action;
  request: ListedRequest;
}

const REQUEST_FILE = /^(.*\/(\d+)-(\d+)-\d+)\.json$/;
const MAX_REQUEST_BYTES = 4 * 2 ** 20;
const MAX_STATUS_BYTES = 2 ** 16;

/** The fields of a tool's input that its action or reason already shows. Any other is listed, so that none is hidden. */
const SHOWN_FIELDS = new Map([
  ['Bash', ['command', 'description', 'timeout']],
  ['Read', ['file_path', 'offset', 'limit']],
  ['Write', ['file_path', 'content']],
  ['Edit', ['file_path', 'old_string', 'new_string']],
  ['WebFetch', ['url']],
  ['WebSearch', ['query']],
  ['AskUserQuestion', ['questions']],
  ['ExitPlanMode', ['plan', 'planFilePath']],
]);

export function watchRequests(access: HomeAccess, onChange: () => void): RequestWatch {
  const store = hookStore(access.hooksFolder, 'claude');
  let hooks: WaitingHook[] = [];
  let watch: Watch | undefined;
  let isClosed = false;
  return {
    async follow() {
      const [files = []] = await access.source.walk([store]);
      // A hook writes its request just after the session has begun to wait, and nothing else changes then.
      if (!isClosed) watch ??= access.source.watch([store], new FileList(files), onChange);
      hooks = await readWaitingHooks(access, files);
    },
    listing(state) {
      const hook = hookBehind(state, hooks);
      return hook && { request: hook.request };
    },
    close() {
      isClosed = true;
      watch?.stop();
    },
  };
}

export function statusFileOf(home: string, pid: number): string {
  return `${home}/sessions/${pid}.json`;
}

/** Empty if the process has none. */
export async function readStatus({ source, home }: HomeAccess, pid: number): Promise<Json> {
  const [bytes] = await source.read([{ path: statusFileOf(home, pid), offset: 0, length: MAX_STATUS_BYTES }]);
  return bytes instanceof Buffer ? asObject(parseJson(bytes.toString())) : {};
}

export async function isWaitOver(access: HomeAccess, { claudePid, waitBegan }: WaitingHook): Promise<boolean> {
  const { status, statusUpdatedAt } = await readStatus(access, claudePid);
  return status !== 'waiting' || asNumber(statusUpdatedAt) !== waitBegan;
}

/** Newest first. A hook outlives an answer given in the pane by a moment, so those of an earlier wait are left out. */
export async function readWaitingHooks(access: HomeAccess, files: readonly FileInfo[]): Promise<WaitingHook[]> {
  const requests = files
    .filter(({ path, size }) => REQUEST_FILE.test(path) && size <= MAX_REQUEST_BYTES)
    .sort((a, b) => b.modifiedAt - a.modifiedAt || (a.path < b.path ? 1 : -1));
  if (requests.length === 0) return [];
  const contents = await access.source.read(requests.map(({ path, size }) => ({ path, offset: 0, length: size })));
  const hooks = requests.flatMap(({ path }, at) => {
    const bytes = contents[at];
    return (bytes instanceof Buffer && parseHook(path, bytes.toString())) || [];
  });
  const areOver = await Promise.all(hooks.map((hook) => isWaitOver(access, hook)));
  return hooks.filter((_, at) => !areOver[at]);
}

function parseHook(path: string, text: string): WaitingHook | undefined {
  const [, files = '', claudePid, waitBegan] = REQUEST_FILE.exec(path) ?? [];
  const payload = asObject(parseJson(text));
  const [tool, input] = [asText(payload.tool_name), asObject(payload.tool_input)];
  if (!tool) return undefined;
  const action = actionOf(tool, input, asText(payload.cwd));
  const shown = SHOWN_FIELDS.get(tool) ?? ('input' in action ? Object.keys(input) : []);
  const request: ListedRequest = {
    // The text is part of the id, so an id can only ever stand for what was shown with it.
    answerId: digest(`${files}\n${text}`).slice(0, 16),
    action: action.type === 'question' ? { ...action, questions: questionsAsked(asObjects(input.questions)) } : action,
    reason: tool === 'Bash' ? asText(input.description) : undefined,
    details: detailLines(Object.entries(input).filter(([field]) => !shown.includes(field))),
  };
  return {
    files,
    claudePid: Number(claudePid),
    waitBegan: Number(waitBegan),
    sessionId: asText(payload.session_id),
    agentId: asText(payload.agent_id),
    input,
    action,
    request,
  };
}

/**
 * When queued dialogs follow each other the status file does not change, so a hook that still waits may have been
 * answered in the pane. Only the hook for the call that the row is about counts. A hook is not told its call's id.
 */
export function hookBehind(state: SessionState, hooks: readonly WaitingHook[]): WaitingHook | undefined {
  for (const asker of withSubagents([state])) {
    const call = asker.session.openCalls.find(({ id }) => id === state.verdict.request?.id);
    if (!call) continue;
    const own = hooks.filter(({ agentId, sessionId }) => (agentId ?? sessionId) === asker.id);
    const same = own.find(({ action }) => isSameAction(action, call.action));
    // Claude Code and other hooks can rewrite an input, as by adding a plan's text. Such a hook matches no call at all.
    const [lone] = own.length === 1 ? own : [];
    const isRewritten =
      lone?.action.type === call.action.type &&
      !asker.session.openCalls.some(({ action }) => isSameAction(action, lone.action));
    return same ?? (isRewritten ? lone : undefined);
  }
  return undefined;
}

function isSameAction(a: Action, b: Action): boolean {
  // A checkpoint is JSON, which drops the fields that are `undefined`.
  const comparable = (action: Action): unknown => parseJson(JSON.stringify({ ...action, cwd: undefined }));
  return isDeepStrictEqual(comparable(a), comparable(b));
}
