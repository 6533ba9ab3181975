// Gemini records as the user's message everything that it sends in the user's name.
import { asObjects, asText, type Json } from '../../../store/json.ts';
import { typedWords } from '../../shared/typed.ts';

const INJECTED =
  /^(<session_context>|<system_note>|\[System: |\[Function Response: |(System: )?Please continue\.$|I ran the following shell command:\n|Here is (a summary of changes in )?the user's editor context)/;
const HOOK_CONTEXT = /^<hook_context>[^]*?(<\/hook_context>|$)/;
const REFERENCED_FILES = '--- Content from referenced files ---';
const STEERING = /^User steering update:\n<user_input>\n([^]*)\n<\/user_input>/;

/** The visible text of a message's content, which is a string or a list of parts. */
export function textsOf(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return asObjects(content).flatMap((part) => (part.thought ? [] : (asText(part.text) ?? [])));
}

/** What the model wrote to stand for the history that a compression dropped. */
export function isSummary(text: string): boolean {
  return /<\/state_snapshot>\s*(```\s*)?$/.test(text);
}

/** What the person typed, if anything. A `hint` is typed into a turn that is under way. */
export function typedIn(message: Json): { text: string; isHint: boolean } | undefined {
  if (asObjects(message.content).some((part) => part.functionResponse)) return undefined;
  const texts = textsOf(message.displayContent ?? message.content);
  const [text = ''] = texts
    .map((part) => part.trimStart().replace(HOOK_CONTEXT, ''))
    .filter((part) => !INJECTED.test(part) && !isSummary(part))
    .map(typedWords)
    .join('\n')
    .split(REFERENCED_FILES, 1)
    .map((typed) => typed.trim());
  const hint = STEERING.exec(text)?.[1];
  return text === '' ? undefined : { text: hint ?? text, isHint: hint !== undefined };
}

/** What the message that opens each session tells the model of where it runs. */
export function sessionContextIn(message: Json): { cwd?: string; home?: string } {
  const [text = ''] = textsOf(message.content);
  if (!text.startsWith('<session_context>')) return {};
  return {
    cwd: /^(?:- \*\*Workspace Directories:\*\*\n {2}- |I'm currently working in the directory: )(.+)/m.exec(text)?.[1],
    home: /^The project's temporary directory is: (.+)\/tmp\/[^/\n]+$/m.exec(text)?.[1],
  };
}
