// While a call waits or runs, and after a turn has failed or been interrupted, the database looks the same. The pane
// tells them apart. So, less fully, do the process's children, its own log, and the file that it holds during a request.
import type { Action } from '../../session/events.ts';
import type { Signal } from '../../session/presence.ts';
import { asObject, asText, asTime, parseJson } from '../../store/json.ts';
import type { Reducer } from '../../store/side-files.ts';
import { clip } from '../../text/clean.ts';
import {
  type Agent,
  blocked,
  type Activity,
  hasTurnSince,
  type Held,
  isInTurn,
  type LivenessContext,
  resting,
  working,
} from '../liveness/index.ts';
import type { GooseState } from './records/index.ts';
import { actionOf } from './records/tools.ts';

const DIALOG = /◆ +(Goose would like to call the above tool|Do you allow this tool call)/;
const APPROVAL_REQUEST = /Tool approval request\s+(\{[^]*\})\s*$/;
/** What older versions draw of a call, and newer ones too if it is too long for its request to fit on the screen. */
const COMMAND = /^ *command: (.+)$/gm;
const AT_PROMPT = /^(>|\( O\)>) .*\s*$/;
/** A prompt or a result is stored some time before the next request starts. */
const BETWEEN_REQUESTS_MS = 5000;

interface ProcessLog {
  lastAt?: number;
  /** The calls that it has announced, whether they await approval or run. */
  tools: string[];
  isRetrying?: boolean;
  failure?: { at: number; message: string };
}

const processLog: Reducer<ProcessLog> = {
  start: () => ({ tools: [] }),
  step(log, { timestamp, level, fields }) {
    const [message = '', tool = ''] = [asText(asObject(fields).message), asText(asObject(fields).tool_name)];
    log.lastAt = asTime(timestamp);
    log.isRetrying = message.startsWith('Backing off');
    if (message === 'Tool call started') log.tools = [...log.tools.slice(-31), tool];
    if (message === 'Tool call completed') log.tools = log.tools.toSpliced(log.tools.lastIndexOf(tool), 1);
    if (level === 'ERROR' && message.startsWith('Error: '))
      log.failure = { at: log.lastAt ?? 0, message: clip(message.slice(7), 1000) };
  },
  lastBytes: 256 * 1024,
};

export async function activity(
  { agent, main, family, since }: Held<GooseState>,
  context: LivenessContext<GooseState>,
): Promise<Activity> {
  if (!main || !isInTurn(main) || !hasTurnSince(main, since)) return {};
  const { turn, meta, openCalls } = main.session;
  if (openCalls.some(({ stage }) => stage === 'asked')) return {};
  const activeAt = turn?.activeAt ?? since;
  // A Mac is asked for open files only when this differs: at each record, and once the next request must have begun.
  const sign = `${activeAt} ${context.now - activeAt < BETWEEN_REQUESTS_MS}`;
  const open = (await context.inspector.openFiles([agent.process], sign)).get(agent.process.pid);
  const logPath = open?.find((path) => /\/logs\/cli\/.*\.log$/.test(path));
  const log = logPath === undefined ? undefined : await context.files.fold(logPath, processLog);
  const failure = log?.failure && log.failure.at >= activeAt ? log.failure.message : undefined;
  const stopped = (because: string): Activity => ({
    signal: failure
      ? { activity: 'failed', because: 'its log ends in an error', message: failure }
      : // Only its open files say which log is its own, and so whether the turn failed.
        resting(because, { doubtful: !open }),
  });
  const going = (signal: Signal): Activity => ({ signal, unsettled: true });
  const action = commandRunBy(agent, activeAt, context);

  const screen = (await agent.pane?.text())?.trimEnd();
  if (screen !== undefined) {
    const dialog = DIALOG.exec(screen);
    if (dialog)
      return going(blocked('its pane asks for permission', { action: actionShownIn(screen.slice(0, dialog.index)) }));
    const isAtPrompt =
      AT_PROMPT.test(screen.slice(screen.lastIndexOf('\n') + 1)) &&
      /Enter to send|Interrupted|Press Enter/.test(screen.slice(-200));
    if (isAtPrompt)
      return { ...stopped('its pane shows the prompt'), unsettled: context.now - activeAt < BETWEEN_REQUESTS_MS };
  }
  if (action) return going(working('it has a command running', { action }));
  if (!open && screen === undefined) return going(working('its open files are not known', { doubtful: true }));
  const isRequesting = !failure && open?.some((path) => /\/llm_request\.[^/]{8,}\.jsonl$/.test(path));
  const tool = isRequesting && (log?.lastAt ?? 0) >= activeAt ? log?.tools.at(-1) : undefined;
  const mayAsk = !agent.headless && meta.approvalMode !== 'auto' && !family.slice(1).some(isInTurn);
  if (tool && mayAsk && screen === undefined) {
    // Only a command shows that it runs. Any other tool looks the same waiting or working.
    const message = `a call of its ${tool} tool`;
    return going(blocked('its log has a call that is not running', { message, doubtful: !tool.endsWith('shell') }));
  }
  // An interrupt writes nothing, so on a Mac the list of open files may be from before one.
  const doubtful = screen === undefined && context.machine.platform === 'darwin';
  if (isRequesting) return going(working('it has a request under way', { doubtful }));
  if (!failure && (log?.isRetrying || context.now - Math.max(activeAt, log?.lastAt ?? 0) < BETWEEN_REQUESTS_MS))
    return { unsettled: true };
  return log ? stopped('it has no request or command under way') : { unsettled: true };
}

/** An extension's server is a child too, but is older than the turn's latest record. */
function commandRunBy({ process }: Agent, since: number, { processes = [] }: LivenessContext): Action | undefined {
  const child = processes.findLast(
    ({ parentPid, startedAt }) => parentPid === process.pid && startedAt >= since - 1000,
  );
  if (!child) return undefined;
  // A shell that is given one plain command becomes that command.
  const { argv } = child;
  return { type: 'shell', command: argv[1] === '-c' ? argv.slice(2).join(' ') : argv.join(' ') };
}

function actionShownIn(above: string): Action | undefined {
  const request = APPROVAL_REQUEST.exec(above.slice(above.lastIndexOf('Tool approval request')))?.[1];
  const { tool_name: name, arguments: input } = asObject(parseJson(request));
  if (typeof name === 'string') return actionOf(name, asObject(input));
  const command = [...above.slice(above.lastIndexOf('──')).matchAll(COMMAND)].at(-1)?.[1];
  return command === undefined ? undefined : { type: 'shell', command: command.trimEnd() };
}
