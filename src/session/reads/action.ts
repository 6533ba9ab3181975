import { classify } from '../../shell/classify.ts';
import { WHOLE_FILE, type Category, type Classification, type Effect } from '../../shell/command.ts';
import { resolvePath } from '../../shell/paths.ts';
import { memoised } from '../../text/memo.ts';
import type { Action } from '../events.ts';

/** Every frame classifies the open call again, and parsing a command is slow, so the answer is remembered. */
export const classifyOpenAction = memoised(classifyAction);

/** What any tool call does, in the terms used for shell commands. `cwd` is the session's folder. */
function classifyAction(action: Action, cwd: string | undefined): Classification {
  switch (action.type) {
    case 'shell':
      return classify(action.command, action.cwd ? resolvePath(action.cwd, cwd) : cwd);
    case 'read': {
      if (action.path === '') return classified('read');
      const extent = action.lines ? [action.lines] : WHOLE_FILE;
      return classified('read', [{ kind: 'read', path: resolvePath(action.path, cwd), extent, share: 1 }]);
    }
    case 'edit': {
      const paths = action.changes.flatMap(({ path, movedTo }) => (movedTo ? [path, movedTo] : [path]));
      return classified(
        'edit',
        paths.map((path) => ({ kind: 'change', path: resolvePath(path, cwd) })),
      );
    }
    case 'search':
      return classified('search');
    default:
      return classified('other');
  }
}

function classified(category: Category, effects: Effect[] = []): Classification {
  return { category, effects, edits: category === 'edit', unclear: false };
}
