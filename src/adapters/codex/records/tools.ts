// What each of Codex's tools does, whether the model called it directly or from a cell.
import type { Action } from '../../../session/events.ts';
import { typedCommand } from '../../../shell/typed.ts';
import { asObject, asText, asTexts, type Json } from '../../../store/json.ts';
import { namedTool, questionsFrom } from '../../shared/actions.ts';
import { parsePatch } from '../../shared/patch.ts';

const MCP_TOOL = /^mcp__(.+?)__+(.+)$/;
/** Codex applies a patch itself when a command only hands it one. */
const PATCH_COMMAND =
  /^\s*(?:cd\s+(['"]?)([^\s'"]+)\1\s*&&\s*)?apply_?patch\s+(?:<<-? ?\S+\s+|['"]?)\*\*\* Begin Patch/;

export function actionOf(name: string, input: unknown): Action {
  const args = asObject(input);
  switch (name) {
    case 'exec_command':
    case 'shell':
    case 'shell_command':
    case 'container.exec':
      return commandAction(args.cmd ?? args.command, asText(args.workdir ?? args.working_directory));
    case 'apply_patch':
      return { type: 'edit', changes: parsePatch(asText(input) ?? asText(args.input ?? args.patch) ?? '') };
    case 'request_user_input':
      return { type: 'question', questions: questionsFrom(args.questions) };
    case 'spawn_agent':
    case 'followup_task':
      return {
        type: 'delegate',
        task: unlessEncrypted(asText(args.message)) ?? asText(args.task_name ?? args.target) ?? '',
      };
    case 'web__run':
      return { type: 'web', mode: args.search_query ? 'search' : 'fetch', target: webTargets(args) };
    default:
      return namedTool(name, input, MCP_TOOL);
  }
}

/** A tool's name as a cell spells it. Codex's own namespaces add nothing to a name. */
export function fullName(name: string, namespace: string | undefined): string {
  if (!namespace || /^(functions|collaboration|multi_agent_v\d+)$/.test(namespace)) return name;
  return `${namespace.replace(/_+$/, '')}__${name}`;
}

export function commandAction(words: unknown, cwd: string | undefined): Action {
  const command = asText(words) ?? typedCommand(asTexts(words));
  const patching = PATCH_COMMAND.exec(command);
  if (!patching) return { type: 'shell', command, cwd: cwd || undefined };
  const place = (path: string): string =>
    [cwd, patching[2]].reduceRight<string>(
      (below, folder) => (folder && !below.startsWith('/') ? `${folder}/${below}` : below),
      path,
    );
  const edits = parsePatch(asTexts(words).at(-1) ?? command);
  return {
    type: 'edit',
    changes: edits.map((edit) => ({ ...edit, path: place(edit.path), movedTo: edit.movedTo && place(edit.movedTo) })),
  };
}

/** A search that the provider ran. */
export function searchAction(search: Json): Action & { type: 'web' } {
  const action = asObject(search.action);
  const url = asText(action.url);
  if (url) return { type: 'web', mode: 'fetch', target: url };
  return {
    type: 'web',
    mode: 'search',
    target: asText(action.query) ?? asTexts(action.queries)[0] ?? asText(search.query) ?? '',
  };
}

function webTargets(args: Json): string {
  return Object.values(args)
    .flat()
    .flatMap((step) => asText(asObject(step).q ?? asObject(step).ref_id) ?? [])
    .join(', ');
}

/** Messages between agents are Fernet tokens, which open with `gAAAA`, unless the provider cannot encrypt. */
export function unlessEncrypted(text: string | undefined): string | undefined {
  return text?.startsWith('gAAAA') ? undefined : text;
}
