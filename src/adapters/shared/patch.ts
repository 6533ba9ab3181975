import type { FileEdit } from '../../session/events.ts';

const MARKER =
  /^[ \t]*\*\*\* (?:(Add|Update|Delete) File: (.+)|Move to: (.+)|End Patch|End of File)[ \t]*$(?:\r?\n)?/gm;
const CHANGES = { Add: 'add', Update: 'update', Delete: 'delete' } as const;

/** The edits in `apply_patch`'s own format. */
export function parsePatch(patch: string): FileEdit[] {
  const edits: FileEdit[] = [];
  // Inside an update, a line that opens with a space is context, even if it looks like a marker.
  const markers = [...patch.matchAll(MARKER)].filter((marker, index) => index === 0 || marker[0].startsWith('*'));
  for (const [index, marker] of markers.entries()) {
    const [line, verb, path, destination] = marker;
    if (path) edits.push({ change: CHANGES[verb as keyof typeof CHANGES], path: path.trim(), diff: '' });
    const edit = edits.at(-1);
    if (!edit || line.includes('*** End Patch')) break;
    if (destination) edit.movedTo = destination.trim();
    edit.diff += patch.slice(marker.index + line.length, markers[index + 1]?.index);
  }
  return edits.map((edit) => ({ ...edit, diff: edit.diff.replace(/\r?\n$/, '') }));
}
