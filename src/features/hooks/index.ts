// Installs, removes and reports on the hooks in one agent home. Each resolves to the lines to show.
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { HookSettings } from '../../adapters/adapter.ts';
import { hookCommand } from './command.ts';
import { readText, undefinedIfMissing, writeText } from './files.ts';
import { readReceipt, receiptPath, writeReceipt } from './receipt.ts';
import { whyNotEditable, installedCommands, withHooks, withoutHooks } from './settings.ts';

const BOM = /^\ufeff/;

export interface HookTarget extends Omit<HookSettings, 'file'> {
  /** The agent's settings, by absolute path. */
  file: string;
  /** Where its hooks write. */
  store: string;
  /** fleetwatch's own state folder. */
  stateFolder: string;
}

export async function install(target: HookTarget): Promise<string[]> {
  const { file, events, store, notice } = target;
  const text = await readSettings(target);
  const command = hookCommand(store);
  const outdated = outdatedEvents(text, target);
  if (outdated.length === 0) return [`The hooks are already in ${file}.`];

  const before = await withoutOurEdits(text, target);
  const after = editAfterBom(before ?? '', (json) => withHooks(json, events, command));
  await writeReceipt(receiptPath(target.stateFolder, file), { before, after });
  await writeText(file, after);
  return [
    `${text === undefined ? 'Created' : 'Changed'} ${file}:`,
    ...outdated.map((event) => `  + ${event}`),
    'Each runs:',
    `  ${command}`,
    ...(BOM.test(after) ? ['The file opens with a byte order mark, which may keep the agent from reading it.'] : []),
    notice,
  ];
}

export async function uninstall(target: HookTarget): Promise<string[]> {
  const { file, store, stateFolder } = target;
  const text = await readSettings(target);
  const events = [...installedCommands(text ?? '').keys()];
  const before = await withoutOurEdits(text, target);
  if (before !== text) await writeText(file, before);
  await writeReceipt(receiptPath(stateFolder, file), undefined);
  await rm(store, { recursive: true, force: true });
  if (events.length === 0) return [`The hooks are not in ${file}.`];
  return [`${before === undefined ? 'Removed' : 'Changed'} ${file}:`, ...events.map((event) => `  - ${event}`)];
}

export async function status(target: HookTarget): Promise<string[]> {
  const { file, store, notice } = target;
  const text = await readSettings(target);
  if (installedCommands(text ?? '').size === 0) return [`The hooks are not installed in ${file}.`];
  const outdated = outdatedEvents(text, target);
  if (outdated.length > 0)
    return [
      `The hooks in ${file} are missing or out of date for ${outdated.join(', ')}.`,
      'Run: fleetwatch hooks install',
    ];
  const ranAt = await lastRunTime(store);
  return [
    `The hooks are installed in ${file}.`,
    ...(ranAt ? [`One last ran at ${ranAt.toISOString()}, and wrote to ${store}.`] : ['None has run lately.', notice]),
  ];
}

async function readSettings({ file, events }: HookTarget): Promise<string | undefined> {
  const text = await readText(file);
  const problem = text === undefined ? undefined : whyNotEditable(text.replace(BOM, ''), events);
  if (problem) throw new Error(problem);
  return text;
}

function outdatedEvents(text: string | undefined, { events, store }: HookTarget): string[] {
  const installed = installedCommands(text ?? '');
  return events.filter((event) => installed.get(event)?.join('\n') !== hookCommand(store));
}

/** The exact text from before the install, if the file is unchanged since. Otherwise its present text, less our hooks. */
async function withoutOurEdits(
  text: string | undefined,
  { stateFolder, file }: HookTarget,
): Promise<string | undefined> {
  if (text === undefined) return undefined;
  const receipt = await readReceipt(receiptPath(stateFolder, file));
  return receipt?.after === text ? receipt.before : editAfterBom(text, withoutHooks);
}

function editAfterBom(text: string, edit: (json: string) => string): string {
  return (BOM.exec(text)?.[0] ?? '') + edit(text.replace(BOM, ''));
}

async function lastRunTime(store: string): Promise<Date | undefined> {
  const names = (await readdir(store).catch(undefinedIfMissing)) ?? [];
  const files = await Promise.all(names.map((name) => stat(join(store, name)).catch(undefinedIfMissing)));
  const times = files.flatMap((file) => file?.mtimeMs ?? []);
  return times.length > 0 ? new Date(Math.max(...times)) : undefined;
}
