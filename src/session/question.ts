// Finds the question to the user with which a reply ends, if it has one.
import { clip, oneLine } from '../text/clean.ts';

const TAIL_CHARS = 2000;
const MAX_QUESTION_CHARS = 300;
/** After its question, a reply may still say this much: "Let me know, and I'll start." */
const MAX_AFTERWORD_CHARS = 160;
const LIST_ITEM = /^\s*([-*•]|\(?(\d{1,2}|[a-zA-Z])[.)])\s+/;
const SENTENCE_BREAK = /(?<=[.!?][)"”']?)(?<!\b(?:e\.g|i\.e|vs|etc)\.)\s+|(?<=[。！？])/;
const QUESTION_END = /[?？؟]\)?$/;
/** With more text after it, a question may be rhetorical ("Why? Because…"), so it must be put to the reader. */
const ADDRESSES_USER = /\b(you|your|(should|shall|can|may) (I|we)|want me|which|or|proceed|go ahead)\b/i;
/** These end a reply politely, and no work waits on the answer. */
const PLEASANTRY =
  /\b(anything|something|what) else\b.*\b(help|assist|like|need|want|do)\b|^anything else\W*$|\b(how|what) (else )?(can|may) I (help|assist|do for)\b|\bany (other |more |further )?questions\b|what do you need help with|on your mind/i;

export function closingQuestion(reply: string): string | undefined {
  const tail = reply.slice(-TAIL_CHARS);
  if (!/[?？؟]/.test(tail)) return undefined;
  const lines = proseOf(reply)
    .slice(-TAIL_CHARS)
    .split('\n')
    .filter((line) => line.trim() !== '');
  // A question may be followed by a list of its answers, and by a short afterword.
  let afterword = 0;
  let isLast = true;
  for (const line of lines.reverse()) {
    for (const sentence of line.replace(LIST_ITEM, '').trim().split(SENTENCE_BREAK).reverse()) {
      if (QUESTION_END.test(sentence) && !PLEASANTRY.test(sentence) && (isLast || ADDRESSES_USER.test(sentence)))
        // In V8 a substring keeps its whole source in memory, so the sentence is copied.
        return structuredClone(clip(oneLine(sentence), MAX_QUESTION_CHARS));
      isLast &&= !/[\p{L}\p{N}…]/u.test(sentence);
      if (!LIST_ITEM.test(line) && !/^\s/.test(line)) afterword += sentence.length;
      if (afterword > MAX_AFTERWORD_CHARS) return undefined;
    }
  }
  return undefined;
}

/** A question mark in code, a quotation, a heading or a table asks the user nothing. */
function proseOf(markdown: string): string {
  return markdown
    .replace(/^\s{0,8}(```|~~~)[^]*?(^\s{0,8}\1.*$|(?![^]))/gm, '…')
    .replace(/^ {0,8}[>#|].*$/gm, '…')
    .replace(/\*{1,2}|__|(?<=\s|^)_(?=[^_\n]{1,300}\?_)|(?<=\?)_|(?<=\?) ?[([]y(es)?\/no?[)\]]/gi, '');
}
