// A receipt holds a settings file's text from before and after an install. Uninstalling needs it to restore the file
// exactly: the edited text alone cannot say whether a list that is left empty was the user's or was added by us.
import type { Source } from '../../machine/source/source.ts';
import { asObject, asText, parseJson } from '../../store/json.ts';
import { digest } from '../../text/digest.ts';
import { readText, writeText } from './files.ts';

interface Receipt {
  /** Absent if there was no file. */
  before?: string;
  after: string;
}

/** A receipt is kept on the host that has the settings file, in fleetwatch's state folder there. */
export interface ReceiptOwner {
  source: Source;
  /** The agent's settings, by absolute path. */
  file: string;
  stateFolder: string;
}

export async function readReceipt(owner: ReceiptOwner): Promise<Receipt | undefined> {
  const { before, after } = asObject(parseJson(await readText(owner.source, pathOf(owner)).catch(() => undefined)));
  return typeof after === 'string' ? { before: asText(before), after } : undefined;
}

export function writeReceipt(owner: ReceiptOwner, receipt: Receipt | undefined): Promise<void> {
  return writeText(owner.source, pathOf(owner), receipt && JSON.stringify(receipt), 'private');
}

function pathOf({ stateFolder, file }: ReceiptOwner): string {
  return `${stateFolder}/hook-receipts/${digest(file).slice(0, 16)}.json`;
}
