// A receipt holds a settings file's text from before and after an install. Uninstalling needs it to restore the file
// exactly: the edited text alone cannot say whether a list that is left empty was the user's or was added by us.
import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { digest } from '../../text/digest.ts';
import { asObject, asText, parseJson } from '../../store/json.ts';

export interface Receipt {
  /** Absent if there was no file. */
  before?: string;
  after: string;
}

export function receiptPath(stateFolder: string, settingsFile: string): string {
  return join(stateFolder, 'hook-receipts', `${digest(settingsFile).slice(0, 16)}.json`);
}

export async function readReceipt(path: string): Promise<Receipt | undefined> {
  const { before, after } = asObject(parseJson(await readFile(path, 'utf8').catch(() => undefined)));
  return typeof after === 'string' ? { before: asText(before), after } : undefined;
}

export async function writeReceipt(path: string, receipt: Receipt | undefined): Promise<void> {
  if (!receipt) return rm(path, { force: true });
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, JSON.stringify(receipt), { mode: 0o600 });
}
