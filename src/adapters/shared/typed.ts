// Editors, desktop apps, hooks and other agents put text of their own into a user's message. Any of them can drive any
// vendor, so one list serves all. The names come from the CLIs' own strings, and from other tools that read transcripts.

/** Blocks that no person typed. Most tags fall into a family, which also covers those yet to be added. */
const INJECTED_TAG = new RegExp(
  `^(${[
    String.raw`[\w-]+[_-](context|reminder|notification|instructions?|notice|delegation|selected-element|boilerplate)`,
    String.raw`(ide|local-command|artifact|guardian|autonomous|current_time|context_window)[_-][\w-]+`,
    '(teammate|cross-session|agent|non-user)-message',
    'bash-(input|stdout|stderr|exit-code)',
    '(user-prompt-submit|session-start|post-tool-use|pre-tool-use)-hook',
    '(scheduled|coordinator)-task',
    'system[_-](note|message|prompt|info)',
    'user-memory-input|webhook-payload|new-diagnostics|mcp-resource|sandbox_violations|autonomous-loop|channel|tick',
    'environment_details|current_datetime|recommended_plugins|turn_aborted|user_shell_command|user_action|model_switch',
    'collaboration_mode|hook_prompt|heartbeat|skill|INSTRUCTIONS|reminder|info-msg|attached_files|additional_data|user_info',
  ].join('|')})$`,
);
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
  const text = message.trim();
  const bare = withoutTrailingBlocks(withoutLeadingBlocks(text));
  const request = afterRequestHeading(bare, bare !== text);
  const words = request === undefined ? bare : withoutLeadingBlocks(request.trim());
  return WRAPPED_WORDS.exec(words)?.[2]?.trim() ?? words;
}

function withoutLeadingBlocks(message: string): string {
  let text = message;
  for (;;) {
    const tag = OPENING_TAG.exec(text)?.[1];
    const end = tag && INJECTED_TAG.test(tag) ? text.indexOf(`</${tag}>`) : -1;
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
  if (!heading) return text.startsWith('# Context from my IDE setup:') ? '' : undefined;
  const isFromApp =
    followsContext || heading[1] !== undefined || CONTEXT_HEADING.test(text) || /^(<|# .*:\r?\n)/.test(text);
  return isFromApp ? text.slice(heading.index + heading[0].length) : undefined;
}
