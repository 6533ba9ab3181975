// Finds, adds and removes fleetwatch's hooks in the text of an agent's settings, leaving all else as it is.
import { getNodePath, type Node } from 'jsonc-parser/lib/esm/main.js';
import { asObject, asObjects, isObject } from '../../store/json.ts';
import { isFleetwatchHook } from './command.ts';
import { append, nodeAt, remove } from './json-edit.ts';

const DEFAULT_TIMEOUT_SECONDS = 2;

/** Why these settings cannot be edited safely, if they cannot. */
export function whyNotEditable(text: string, events: readonly string[]): string | undefined {
  let settings: unknown;
  try {
    settings = JSON.parse(text.trim() || '{}');
  } catch (error) {
    return `it is not valid JSON (${(error as SyntaxError).message})`;
  }
  if (!isObject(settings)) return 'it is not a JSON object';
  if (settings.hooks !== undefined && !isObject(settings.hooks)) return '"hooks" is not an object';
  const hooks = asObject(settings.hooks);
  const malformed = events.find((event) => hooks[event] !== undefined && !Array.isArray(hooks[event]));
  if (malformed) return `"${malformed}" is not a list`;
  const repeated = repeatedKey(nodeAt(text, [])) ?? repeatedKey(nodeAt(text, ['hooks']));
  return repeated && `it has "${repeated}" twice`;
}

function repeatedKey(object: Node | undefined): string | undefined {
  const keys = object?.children?.map((property) => String(property.children?.[0]?.value));
  return keys?.find((key, at) => keys.indexOf(key) !== at);
}

/** The commands of our hooks, by event. */
export function installedCommands(text: string): Map<string, string[]> {
  const hooks = Object.entries(asObject(asObject(JSON.parse(text.trim() || '{}')).hooks));
  const commandsIn = (groups: unknown): string[] =>
    asObjects(groups).flatMap((group) =>
      asObjects(group.hooks).flatMap(({ command }) => (isFleetwatchHook(command) ? [String(command)] : [])),
    );
  return new Map(
    hooks.map(([event, groups]) => [event, commandsIn(groups)] as const).filter(([, commands]) => commands.length > 0),
  );
}

/** Codex remembers a trusted hook by its index in the list. Ours go last, so that no other hook's index changes. */
export function withHooks(
  text: string,
  events: readonly string[],
  command: string,
  timeout = DEFAULT_TIMEOUT_SECONDS,
): string {
  const group = { hooks: [{ type: 'command', command, timeout }] };
  const addTo = (edited: string, event: string): string => {
    const [groups, hooks, root] = [['hooks', event], ['hooks'], []].map((path) => nodeAt(edited, path));
    if (groups) return append(edited, groups, group);
    if (hooks) return append(edited, hooks, [group], event);
    return root ? append(edited, root, { [event]: [group] }, 'hooks') : addTo(`${edited}{}\n`, event);
  };
  return events.reduce(addTo, text);
}

/** Takes out our hooks, and each list or object that held nothing else. */
export function withoutHooks(text: string): string {
  const ours = commandNodes(nodeAt(text, ['hooks'])).find((node) => isFleetwatchHook(node.value));
  let removable = ours && nodeAt(text, getNodePath(ours).slice(0, -1));
  if (!removable) return text;
  for (let path = getNodePath(removable); path.length > 1; path = path.slice(0, -1)) {
    const container = nodeAt(text, path.slice(0, -1));
    // At `hooks.<event>[i].hooks` the list is the group's only purpose, so the group goes whatever else it holds.
    const isGroup = path.length === 4;
    if (!container || (!isGroup && container.children?.length !== 1)) break;
    removable = container;
  }
  return withoutHooks(remove(text, removable));
}

/** The values at `hooks.<event>[i].hooks[j].command`. */
function commandNodes(node: Node | undefined): Node[] {
  const [key, value] = node?.type === 'property' ? (node.children ?? []) : [];
  if (key?.value === 'command' && value && getNodePath(value).length === 6) return [value];
  return node?.children?.flatMap(commandNodes) ?? [];
}
