import type { Redirection } from 'unbash';
import { WHOLE_FILE } from './command.ts';
import { filePiece, isDevice, noteChanges, type Piece, type Scope } from './flow.ts';
import { toWord, type Word } from './words.ts';

/** Where a command's input comes from and its output goes. */
export interface Plumbing {
  /** In place of the pipe. */
  input?: Piece[];
  /** The text of a here-document. */
  inlineInput?: string;
  /** The file or device that takes its standard output. */
  output?: Word;
  /** Every file that it writes. */
  written: Word[];
}

export function plumbingOf(redirects: readonly Redirection[], scope: Scope): Plumbing {
  const plumbing: Plumbing = { written: [] };
  for (const redirect of redirects) {
    if (redirect.type !== 'Redirect') {
      plumbing.input = [];
      plumbing.inlineInput = redirect.type === 'HereDoc' ? redirect.body.text : redirect.target?.text;
      continue;
    }
    if (!redirect.target) continue;
    const target = toWord(redirect.target);
    const { operator, descriptor } = redirect;
    const stream = descriptor?.type === 'FileDescriptor' ? descriptor.value : descriptor?.name;
    if (operator === '<' && (stream ?? 0) === 0) {
      plumbing.input = namesFile(target) ? [filePiece(target, WHOLE_FILE, scope)] : [];
    } else if (!operator.startsWith('<') && !(operator === '>&' && /^(\d+|-)$/.test(target.text))) {
      plumbing.written.push(target);
      if ((stream ?? 1) === 1 && !/^\/dev\/std(out|err)$/.test(target.text)) plumbing.output = target;
    }
  }
  return plumbing;
}

/** False for standard input, a device, and another command's output. */
export function namesFile(word: Word): boolean {
  return word.text !== '-' && !isDevice(word) && (word.known || !word.text.startsWith('<('));
}

/** What is still seen of `printed` once the redirections have taken their part. */
export function redirect(printed: Piece[], { output, written }: Plumbing, scope: Scope): Piece[] {
  noteChanges(written, scope);
  if (!output) return printed;
  divert(printed, !isDevice(output), scope);
  return [];
}

/** Saving text or a file's lines in a file is an edit; saving a build's output is still a build. */
export function divert(pieces: Piece[], toFile: boolean, { trace }: Scope): void {
  const work = pieces.flatMap((piece) => (piece.kind === 'output' ? [piece.category] : []));
  for (const category of work) trace.unseen.add(category);
  if (toFile && work.length === 0) {
    trace.unseen.add('edit');
    trace.edits = true;
  }
}
