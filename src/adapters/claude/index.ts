import { fileStore } from '../../store/files.ts';
import { asObject, asText, asTime, isObject } from '../../store/json.ts';
import type { Adapter } from '../adapter.ts';
import { hooks } from './answering/hook.ts';
import { observeWith } from '../liveness/index.ts';
import { activity } from './activity.ts';
import { claims, program } from './claims.ts';
import { dialogs, suspectDialog } from './dialogs.ts';
import { sideFacts } from './facts.ts';
import { home, identify } from './store.ts';
import { isKnownType, read, skips, TOOL_RESULT_LINES } from './records/index.ts';
import { plainUsage } from './records/plain-usage.ts';
import { startState, type ClaudeState } from './records/state.ts';

export const claude: Adapter<ClaudeState> = {
  vendor: 'claude',
  homeVariable: 'CLAUDE_CONFIG_DIR',
  home,
  // Cowork makes a home for each task.
  macHomes: [
    'Library/Application Support/Claude/local-agent-mode-sessions/*/*/local_*/.claude',
    'Library/Application Support/Claude/local-agent-mode-sessions/*/*/agent/local_*/.claude',
    'Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig',
  ],
  folders: ['projects', 'sessions', 'tasks'],
  store: fileStore(identify),
  recognises: (record) =>
    isKnownType(record.type) &&
    // Qwen Code's records have the same envelope, around Gemini's `parts`.
    !('parts' in asObject(record.message) || 'systemPayload' in record) &&
    (isObject(record.message) ||
      asText(record.sessionId ?? record.messageId ?? record.leafUuid ?? record.agentId) !== undefined),
  open: startState,
  read,
  skips,
  linesWithoutWords: TOOL_RESULT_LINES,
  linesWithoutUsage: TOOL_RESULT_LINES,
  plainUsage,
  markOf({ type, uuid, isSidechain, timestamp }) {
    const isSaid = (type === 'user' || type === 'assistant') && !isSidechain;
    return isSaid && typeof uuid === 'string'
      ? { id: `${uuid} ${asText(timestamp)}`, at: asTime(timestamp) }
      : undefined;
  },
  // Every dialog also rewrites the status file, which has the rest read.
  urgentRecords:
    /"stop_reason":"(?!tool_use)|"turn_duration"|"isApiErrorMessage":true|Request interrupted|"AskUserQuestion"|"ExitPlanMode"/,
  sideFacts,
  observe: observeWith({ reportsActivity: true, program, claims, activity, dialogs, suspectDialog }),
  hooks,
  answering: async () => (await import('./answering/index.ts')).answering,
  demo: async () => (await import('./demo.ts')).demo,
  resume: (id) => ['claude', '--resume', id],
};
