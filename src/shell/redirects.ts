import type { Redirection } from 'unbash';
import { WHOLE_FILE } from './command.ts';
import { filePiece, isDevice, noteChanges, type OutputPiece, type ShellScope } from './flow.ts';
import { toWord, type Word } from './words.ts';

/** Where a command's input comes from and its output goes. */
export interface Redirections {
  /** In place of the pipe. */
  input?: OutputPiece[];
  /** The text of a here-document. */
  inlineInput?: string;
  /** The file or device that takes its standard output. */
  output?: Word;
  /** Every file that it writes. */
  written: Word[];
}

export function redirectionsOf(redirects: readonly Redirection[], scope: ShellScope): Redirections {
  const redirections: Redirections = { written: [] };
  for (const redirect of redirects) {
    if (redirect.type !== 'Redirect') {
      redirections.input = [];
      redirections.inlineInput = redirect.type === 'HereDoc' ? redirect.body.text : redirect.target?.text;
      continue;
    }
    if (!redirect.target) continue;
    const target = toWord(redirect.target);
    const { operator, descriptor } = redirect;
    const stream = descriptor?.type === 'FileDescriptor' ? descriptor.value : descriptor?.name;
    if (operator === '<' && (stream ?? 0) === 0) {
      redirections.input = namesFile(target) ? [filePiece(target, WHOLE_FILE, scope)] : [];
    } else if (!operator.startsWith('<') && !(operator === '>&' && /^(\d+|-)$/.test(target.text))) {
      redirections.written.push(target);
      if ((stream ?? 1) === 1 && !/^\/dev\/std(out|err)$/.test(target.text)) redirections.output = target;
    }
  }
  return redirections;
}

/** False for standard input, a device, and another command's output. */
export function namesFile(word: Word): boolean {
  return word.text !== '-' && !isDevice(word) && (word.known || !word.text.startsWith('<('));
}

/** What is left of `printed` for the pipe or the screen: nothing, if standard output is redirected. */
export function redirect(printed: OutputPiece[], { output, written }: Redirections, scope: ShellScope): OutputPiece[] {
  noteChanges(written, scope);
  if (!output) return printed;
  noteRedirected(printed, !isDevice(output), scope);
  return [];
}

/** Saving text or a file's lines in a file is an edit; saving a build's output is still a build. */
export function noteRedirected(pieces: OutputPiece[], toFile: boolean, { sideEffects }: ShellScope): void {
  const work = pieces.flatMap((piece) => (piece.kind === 'output' ? [piece.category] : []));
  for (const category of work) sideEffects.redirectedWork.add(category);
  if (toFile && work.length === 0) {
    sideEffects.redirectedWork.add('edit');
    sideEffects.edits = true;
  }
}
