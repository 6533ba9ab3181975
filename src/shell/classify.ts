import type { Category, Classification, Effect } from './command.ts';
import type { OutputPiece, SideEffects } from './flow.ts';
import { MAX_EFFECTS, isPastLimits, unlessTooDeep } from './parse.ts';
import { walkScript } from './walk.ts';

// A command too long to parse is nearly always a here-document that writes a file, so any file may have changed.
const PAST_LIMITS: Classification = { category: 'other', effects: [{ kind: 'change' }], edits: true, unclear: false };

/** What a shell command does when it is run in `cwd`. Nothing is run, and no file is looked at. */
export function classify(command: string, cwd: string | undefined): Classification {
  if (isPastLimits(command)) return PAST_LIMITS;
  const sideEffects: SideEffects = { changes: [], edits: false, redirectedWork: new Set() };
  const printed = unlessTooDeep(() =>
    walkScript(command, undefined, { sideEffects, folder: cwd || undefined, depth: 0 }),
  );
  if (!printed) return PAST_LIMITS;
  return {
    category: categoryOf(printed, sideEffects),
    effects: effectsOf(printed, sideEffects),
    edits: sideEffects.edits,
    checks: sideEffects.checks,
    unclear: printed.some((piece) => piece.kind === 'file' && piece.path === undefined),
  };
}

/** `compound` is for work of more than one kind. */
function categoryOf(printed: OutputPiece[], { redirectedWork }: SideEffects): Category {
  const categories = new Set(redirectedWork);
  for (const piece of printed) categories.add(piece.kind === 'file' ? 'read' : piece.category);
  const [only = 'other'] = categories;
  return categories.size > 1 ? 'compound' : only;
}

function effectsOf(printed: OutputPiece[], { changes }: SideEffects): Effect[] {
  // A transcript does not say which command printed which bytes, so all that print get the same share.
  const share = 1 / printed.filter((piece) => piece.kind === 'file' || piece.category !== 'edit').length;
  const effects: Effect[] = [];
  let done = 0;
  const changeUpTo = (count: number): void => {
    for (; done < count; done++) effects.push({ kind: 'change', path: changes[done] });
  };
  for (const piece of printed) {
    if (piece.kind !== 'file' || piece.path === undefined) continue;
    changeUpTo(piece.after);
    effects.push({ kind: 'read', path: piece.path, extent: piece.extent, share });
  }
  changeUpTo(changes.length);
  if (effects.length <= MAX_EFFECTS) return effects;
  return [...effects.slice(0, MAX_EFFECTS), ...(changes.length > 0 ? [{ kind: 'change' } as const] : [])];
}
