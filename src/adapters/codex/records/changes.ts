import type { FileEdit } from '../../../session/events.ts';
import { asObject, asText } from '../../../store/json.ts';
import { diffOf } from '../../shared/actions.ts';

/** The edits as an item records them, by absolute path. */
export function recordedEdits(changes: unknown): FileEdit[] {
  return Object.entries(asObject(changes)).map(([path, value]) => {
    const { type, content, unified_diff, move_path } = asObject(value);
    if (type === 'add') return { change: type, path, diff: diffOf('', asText(content) ?? '') };
    if (type === 'delete') return { change: type, path, diff: diffOf(asText(content) ?? '', '') };
    const diff = (asText(unified_diff) ?? '').replace(/\n*(\nMoved to: .*)?$/, '');
    return { change: 'update', path, movedTo: asText(move_path), diff };
  });
}
