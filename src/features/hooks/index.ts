// Installs, removes and reports on the hooks in one agent home, on any host. Each resolves to the lines to show.
import type { HookSettings } from '../../adapters/adapter.ts';
import { hookCommand } from './command.ts';
import { readText, writeText } from './files.ts';
import { readReceipt, type ReceiptOwner, writeReceipt } from './receipt.ts';
import { installedCommands, whyNotEditable, withHooks, withoutHooks } from './settings.ts';

const BOM = /^\ufeff/;

export interface HookTarget extends HookSettings, ReceiptOwner {
  /** Where its hooks write. */
  store: string;
  /** What the user types to install these hooks. */
  installCommand: string;
}

export async function install(target: HookTarget): Promise<string[]> {
  const { source, file, events, store, script, timeoutSeconds, notice } = target;
  const text = await readSettings(target);
  const command = hookCommand(store, script);
  const outdated = outdatedEvents(text, target);
  if (outdated.length === 0) return [`The hooks are already in ${file}.`];

  const before = await withoutOurEdits(text, target);
  const after = editAfterBom(before ?? '', (json) => withHooks(json, events, command, timeoutSeconds));
  await writeReceipt(target, { before, after });
  await writeText(source, file, after);
  return [
    `${text === undefined ? 'Created' : 'Changed'} ${file}:`,
    ...outdated.map((event) => `  + ${event}`),
    ...(script ? [`It runs a sh script, which keeps each open request in ${store}.`] : ['Each runs:', `  ${command}`]),
    ...(BOM.test(after) ? ['The file opens with a byte order mark, which may keep the agent from reading it.'] : []),
    notice,
  ];
}

export async function uninstall(target: HookTarget): Promise<string[]> {
  const { source, file, store } = target;
  const text = await readSettings(target);
  const events = [...installedCommands(text ?? '').keys()];
  const before = await withoutOurEdits(text, target);
  if (before !== text) await writeText(source, file, before);
  await writeReceipt(target, undefined);
  await source.run([['rm', '-rf', store]]);
  if (events.length === 0) return [`The hooks are not in ${file}.`];
  return [`${before === undefined ? 'Removed' : 'Changed'} ${file}:`, ...events.map((event) => `  - ${event}`)];
}

export async function status(target: HookTarget): Promise<string[]> {
  const { source, file, store, script, notice, installCommand } = target;
  const text = await readSettings(target);
  if (installedCommands(text ?? '').size === 0) return [`The hooks are not installed in ${file}.`];
  const outdated = outdatedEvents(text, target);
  if (outdated.length > 0)
    return [`The hooks in ${file} are missing or out of date for ${outdated.join(', ')}.`, `Run: ${installCommand}`];
  const installed = `The hooks are installed in ${file}.`;
  // A vendor's own script removes its files as it ends, so they do not say when it last ran.
  if (script) return [installed];
  const [payloads = []] = await source.walk([store]);
  if (payloads.length === 0) return [installed, 'None has run lately.', notice];
  const ranAt = new Date(Math.max(...payloads.map(({ modifiedAt }) => modifiedAt)));
  return [installed, `One last ran at ${ranAt.toISOString()}, and wrote to ${store}.`];
}

async function readSettings({ source, file, events }: HookTarget): Promise<string | undefined> {
  const text = await readText(source, file);
  const problem = text === undefined ? undefined : whyNotEditable(text.replace(BOM, ''), events);
  if (problem) throw new Error(problem);
  return text;
}

function outdatedEvents(text: string | undefined, { events, store, script }: HookTarget): string[] {
  const installed = installedCommands(text ?? '');
  return events.filter((event) => installed.get(event)?.join('\n') !== hookCommand(store, script));
}

/** The exact text from before the install, if the file is unchanged since. Otherwise its present text, less our hooks. */
async function withoutOurEdits(text: string | undefined, target: HookTarget): Promise<string | undefined> {
  if (text === undefined) return undefined;
  const receipt = await readReceipt(target);
  return receipt?.after === text ? receipt.before : editAfterBom(text, withoutHooks);
}

function editAfterBom(text: string, edit: (json: string) => string): string {
  return (BOM.exec(text)?.[0] ?? '') + edit(text.replace(BOM, ''));
}
