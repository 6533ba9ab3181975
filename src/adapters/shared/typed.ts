// Editors, desktop apps, hooks and other agents put text of their own into a user's message. Any of them can drive any
// vendor, so one list serves all. The names come from the CLIs' own strings, and from other tools that read transcripts.
import { asObjects, asText, parseJson } from '../../store/json.ts';

/** Blocks that no person typed. Most tags fall into a family, which also covers those yet to be added. */
const INJECTED_TAG = new RegExp(
  `^(${[
    String.raw`[\w-]+[_-](context|reminder|notification|instructions?|notice|delegation|selected-element|boilerplate)`,
    String.raw`(ide|local-command|external|artifact|guardian|autonomous|current_time|context_window)[_-][\w-]+`,
    '(teammate|cross-session|agent|non-user)-message',
    'bash-(input|stdout|stderr|exit-code)',
    '(user-prompt-submit|session-start|post-tool-use|pre-tool-use)-hook',
    '(scheduled|coordinator)-task',
    'system[_-](note|message|prompt|info)',
    'user-memory-input|webhook-payload|new-diagnostics|mcp-resource|sandbox_violations|autonomous-loop|channel|tick',
    'environment_details|current_datetime|recommended_plugins|turn_aborted|user_shell_command|user_action|model_switch',
    'image|permissions|wake|child-session-event|multi_agent_mode|personality_spec|token_budget|realtime_conversation',
    'collaboration_mode|hook_prompt|heartbeat|skill|INSTRUCTIONS|reminder|info-msg|attached_files|additional_data|user_info',
  ].join('|')})$`,
);
/** Openings of messages of which nothing was typed, even after a closing tag. Codex can import Claude Code's sessions. */
const INJECTED_MESSAGE = new RegExp(
  `^(${[
    String.raw`<(command-(name|message)|local-command-\w+|bash-(input|stdout|stderr)|(task|agent|bash)-notification)[\s>]`,
    String.raw`<(teammate|cross-session|agent)-message[\s>]|<(fork-boilerplate|scheduled-task|channel)[\s>]`,
    String.raw`\[(SYSTEM (NOTIFICATION|DIRECTIVE)|Workflow harness|Subagent hand-back|Request interrupted by user)`,
    String.raw`\[Image: (source|original)[^\n]*\]$`,
    '# AGENTS\\.md instructions',
    'Caveat: The messages below were generated',
    'This session is being continued from a previous',
    'Another (Claude session sent a message|language model started to solve)',
    '(Stop|SubagentStop|TeammateIdle|TaskCompleted) hook feedback:',
    'Base directory for this skill: ',
    'Implement the following plan:\n\n#',
    'Unknown (skill|slash command): ',
    'Warning: (apply_patch was requested via|The maximum number of unified exec processes)',
  ].join('|')})`,
);
/** OpenCode's plugins end their own messages with a comment such as `<!-- OMO_INTERNAL_INITIATOR -->`. */
const PLUGIN_MARK = /_INTERNAL_INITIATOR -->$/;
/** A command that prompts the model opens with its message; one that runs locally, with its name. `/goal` does both. */
const PROMPTING_COMMAND = /^<command-message>|^<command-name>\/goal<[^]*<command-args>(?!clear<|<)/;
/** Codex's heading for the block of a project's instructions. */
const INSTRUCTIONS_HEADING = /^# AGENTS\.md instructions.*\s*(?=<INSTRUCTIONS>)/;
/** The Codex app sends the answers to its questions as JSON in this tag. */
const ANSWERS_TAG = 'send_user_message_question_reply';
const OPENING_TAG = /^<([\w-]{1,60})(?:\s[^<>]{0,2000})?>/;
const CLOSING_TAG = /<\/([\w-]{1,60})>$/;
/** Some tools put the person's words inside a tag, rather than their own. */
const WRAPPED_WORDS = /^<(user[_-](?:query|input|message|request)|userRequest)(?:\s[^<>]*)?>([^]*)<\/\1>$/;
/** The Codex app and extensions list open files, selections and comments under headings, and the request under this one. */
const REQUEST_HEADING = /^## My request( for [\w ]{1,30})?:[ \t]*/gm;
const CONTEXT_HEADING =
  /^#{1,2} (Context from my IDE|Files? (mentioned|pasted)|Applications? mentioned|Selected text|In[ -]app browser|Chrome tabs|(Diff|Browser) comments|Review findings|Response annotations|Referenced )/;

/** What the person typed in this message; empty if nothing. */
export function typedWords(message: string): string {
  const text = message.trim().replace(INSTRUCTIONS_HEADING, '');
  if (PROMPTING_COMMAND.test(text)) return `${inTag('command-name', text)} ${inTag('command-args', text)}`.trim();
  if (INJECTED_MESSAGE.test(text) || PLUGIN_MARK.test(text.slice(-64))) return '';
  if (text.startsWith(`<${ANSWERS_TAG}>`)) return answersIn(inTag(ANSWERS_TAG, text));
  const bare = withoutTrailingBlocks(withoutLeadingBlocks(text));
  const request = afterRequestHeading(bare, bare !== text);
  const words = request === undefined ? bare : withoutLeadingBlocks(request.trim());
  if (words !== text && INJECTED_MESSAGE.test(words)) return PROMPTING_COMMAND.test(words) ? typedWords(words) : '';
  return WRAPPED_WORDS.exec(words)?.[2]?.trim() ?? words;
}

function inTag(tag: string, text: string): string {
  return text.split(`<${tag}>`, 2)[1]?.split(`</${tag}>`, 1)[0] ?? '';
}

function answersIn(json: string): string {
  return asObjects([parseJson(json)].flat())
    .flatMap(({ answer }) => asText(answer) ?? [])
    .join('\n');
}

function withoutLeadingBlocks(message: string): string {
  let text = message;
  for (;;) {
    const tag = OPENING_TAG.exec(text)?.[1];
    const end = tag && INJECTED_TAG.test(tag) ? text.search(new RegExp(`</${tag}[ >]`)) : -1;
    if (end < 0) return text;
    text = text.slice(text.indexOf('>', end) + 1).trimStart();
  }
}

/** A block that starts in mid-line is one that the person is talking about. */
function withoutTrailingBlocks(message: string): string {
  let text = message;
  for (;;) {
    const tag = CLOSING_TAG.exec(text.slice(-64))?.[1];
    const start = tag && INJECTED_TAG.test(tag) ? text.lastIndexOf(`\n<${tag}`) : -1;
    if (start < 0) return text;
    text = text.slice(0, start).trimEnd();
  }
}

/** A person may write "## My request:" too, so it counts only after an app's context. A selection may quote it, so the last counts. */
function afterRequestHeading(text: string, followsContext: boolean): string | undefined {
  const heading = text.includes('## My request') ? [...text.matchAll(REQUEST_HEADING)].at(-1) : undefined;
  if (!heading) return /^# (Context from my IDE setup|In app browser):/.test(text) ? '' : undefined;
  const isFromApp =
    followsContext || heading[1] !== undefined || CONTEXT_HEADING.test(text) || /^(<|# .*:\r?\n)/.test(text);
  return isFromApp ? text.slice(heading.index + heading[0].length) : undefined;
}
