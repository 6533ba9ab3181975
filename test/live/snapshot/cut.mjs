// Takes the vendors' own prompts and tool manuals out of a record, and leaves the marks by which it is recognised.

/** Below these keys lie only manuals and instructions. */
const MANUALS =
  /^(tools|toolsAdded|sections|system_prompt|shape|rendered|systemPrompt|addedLines|(base|developer)_instructions|prompt_body)$/;
/** Qwen Code's pid file holds the token to its socket. */
const SECRETS = /^(ipcToken|apiKey)$/;
const SENTENCE = /(?:[A-Za-z][A-Za-z'’-]*[,.:;]? ){9}/;
const STRUCTURE = /^\s*(<\/?[\w-]+>([^<]{0,120}<\/[\w-]+>)?|[\w ]{1,20}: \S+)$/;
const OPENING = 80;
const CUT = '[cut]';

function cutText(text, ours) {
  if (text.length <= 200 || !SENTENCE.test(text)) return text;
  const lines = text.split('\n').map((line, index) => {
    if (STRUCTURE.test(line) || (line.length < 500 && ours(line))) return line;
    if (index > 0) return CUT;
    return line.length > OPENING ? `${line.slice(0, OPENING)}${CUT}` : line;
  });
  return lines.filter((line, index) => line !== CUT || lines[index - 1] !== CUT).join('\n');
}

function cutManual(value) {
  if (typeof value === 'string') return value.length > 40 ? CUT : value;
  if (Array.isArray(value)) return value.filter((item) => typeof item === 'string' && item.length <= 40);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, cutManual(item)]));
}

/** `ours(line)` says whether the scenario wrote a line of text. What is not JSON stays as it is. */
export function cut(json, ours) {
  let changed = false;
  const revive = (key, value) => {
    if (SECRETS.test(key)) return ((changed = true), CUT);
    const isText = typeof value === 'string';
    const kept = MANUALS.test(key) ? cutManual(value) : isText ? cutText(value, ours) : value;
    changed ||= kept !== value && JSON.stringify(kept) !== JSON.stringify(value);
    return kept;
  };
  try {
    const record = JSON.parse(json, revive);
    return changed ? JSON.stringify(record) : json;
  } catch {
    return json;
  }
}

/** An agent may wrap a command in pages of its own shell code. The command comes last. */
export function cutScript(argument) {
  return argument.length > 2000 ? `${argument.slice(0, OPENING)}${CUT}${argument.slice(-400)}` : argument;
}
