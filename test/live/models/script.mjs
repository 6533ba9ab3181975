// What the mock models are to say. Each prompt has its own replies, so several agents can share one server.
// A reply is one part, an array of parts, or a failure. A script that runs out hangs.

/** A part that keeps the stream open and sends nothing more. */
export const hang = { type: 'hang' };

const scripts = [];

/** Sets the replies to `prompt`. A part with `subagent: { prompt, replies }` brings that subagent's script with it. */
export function setScript(prompt, replies, isSubagent = false) {
  scripts.push({ prompt, replies: [...replies], isSubagent, number: scripts.length + 1 });
  for (const { subagent } of replies.flat()) if (subagent) setScript(subagent.prompt, subagent.replies, true);
}

/**
 * The script of the newest prompt in a conversation, and the index of its message. `messages` holds what the user's side
 * sent, and `undefined` for each of the model's. A parent's later messages may quote what it told a subagent, so that
 * prompt counts only before the model first speaks, unless subagents `inherit` their parent's conversation.
 */
export function findScript(messages, { inherit = false } = {}) {
  const firstReply = messages.indexOf(undefined);
  for (let at = messages.length - 1; at >= 0; at--) {
    const text = JSON.stringify(messages[at] ?? '');
    const mayBeSubagent = inherit || firstReply < 0 || at < firstReply;
    const script = scripts.findLast(
      ({ prompt, isSubagent }) => (mayBeSubagent || !isSubagent) && text.includes(JSON.stringify(prompt).slice(1, -1)),
    );
    if (script) return { script, at };
  }
  // A slash command or a compaction leaves no prompt as it was typed.
  return { script: scripts.findLast(({ isSubagent }) => !isSubagent), at: -1 };
}

/** Takes the next reply from the conversation's script. */
export const takeReply = (messages, options) => findScript(messages, options).script?.replies.shift() ?? hang;
