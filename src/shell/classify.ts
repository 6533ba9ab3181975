import { parse } from 'unbash';
import { WHOLE_FILE, type Classification, type Effect } from './command.ts';
import { resolvePath } from './paths.ts';
import { toWord } from './words.ts';

/** What a shell command does when it is run in `cwd`. */
export function classify(command: string, cwd: string | undefined): Classification {
  const first = parse(command).commands[0]?.command;
  if (first?.type !== 'Command' || first.name?.value !== 'cat') {
    return { category: 'other', effects: [], edits: false, unclear: false };
  }
  const files = first.args.map(toWord).filter((word) => !word.text.startsWith('-'));
  const effects = files
    .filter((word) => word.known)
    .map((word): Effect => ({
      kind: 'read',
      path: resolvePath(word.text, cwd),
      extent: WHOLE_FILE,
      share: 1 / files.length,
    }));
  return { category: 'read', effects, edits: false, unclear: effects.length < files.length };
}
