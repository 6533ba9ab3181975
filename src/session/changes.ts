import { resolvePath } from '../shell/paths.ts';
import { clip } from '../text/clean.ts';
import type { Action, EventOf, FileEdit } from './events.ts';
import type { Session } from './session.ts';
import { updateEntry } from './table.ts';
import { ENTRY_LENGTH } from './timeline.ts';

const MAX_FILES = 1000;
const MAX_COMMITS = 100;
const MAKES_COMMIT = /\b(commit|cherry-pick|revert)\b/;
/** What git prints: `[main (root-commit) 1a2b3c4] Subject`. */
const COMMIT_LINE = /^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.*)$/gm;

export function countChangedLines(edits: readonly FileEdit[]): { added: number; removed: number } {
  const count = { added: 0, removed: 0 };
  for (const { diff } of edits) {
    let start = 0;
    do {
      if (diff[start] === '+') count.added++;
      else if (diff[start] === '-') count.removed++;
      start = diff.indexOf('\n', start) + 1;
    } while (start > 0);
  }
  return count;
}

/** Notes the files and commits that a finished call left behind. */
export function recordChanges(session: Session, action: Action, result: EventOf<'result'>): void {
  if (action.type === 'edit' && result.outcome === 'ok') for (const edit of action.changes) recordEdit(session, edit);
  // A commit stands even where a later command on the same line failed.
  if (action.type === 'shell' && action.command.includes('git') && MAKES_COMMIT.test(action.command))
    for (const [, hash = '', subject = ''] of result.output.matchAll(COMMIT_LINE)) {
      session.commits.push(structuredClone({ hash, subject: clip(subject, ENTRY_LENGTH) }));
      if (session.commits.length > MAX_COMMITS) session.commits.shift();
    }
}

function recordEdit(session: Session, edit: FileEdit): void {
  const { cwd } = session.meta;
  const { added, removed } = countChangedLines([edit]);
  updateEntry(session.changedFiles, resolvePath(edit.path, cwd), MAX_FILES, (before) => ({
    change: before?.change === 'add' && edit.change === 'update' ? 'add' : edit.change,
    movedTo: edit.movedTo === undefined ? before?.movedTo : resolvePath(edit.movedTo, cwd),
    added: (before?.added ?? 0) + added,
    removed: (before?.removed ?? 0) + removed,
  }));
}
