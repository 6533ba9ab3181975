import { compactPriceList } from '../../session/pricing/rates.ts';
import { parseJson } from '../../store/json.ts';
import { readState, writeState } from '../../store/state-file.ts';
import { counted } from '../../text/counts.ts';
import type { Context } from '../context.ts';
import { EXIT, Failure } from '../failure.ts';

const PRICE_LIST_URL = 'https://raw.githubusercontent.com/pydantic/genai-prices/main/prices/new_data/v2/data.json';
const TIMEOUT_MS = 30_000;
const MAX_LIST_BYTES = 20 * 2 ** 20;

/** The only code in fleetwatch that fetches anything. A failure leaves the list in use as it was. */
export async function prices({ flags, prices: { listFile }, now, print }: Context): Promise<number> {
  const url = flags.url ?? PRICE_LIST_URL;
  const text = await download(url).catch((error: Error) => {
    throw new Failure(`cannot fetch ${url}: ${(error.cause instanceof Error && error.cause.message) || error.message}`);
  });
  const list = compactPriceList(parseJson(text));
  const models = list.flatMap((seller) => seller.models).length;
  if (models === 0) throw new Failure(`${url} is not a price list in the format of genai-prices`);

  const fetchedAt = now();
  writeState(listFile, { url, fetchedAt, list });
  if (readState(listFile).fetchedAt !== fetchedAt) throw new Failure(`cannot write ${listFile}`);
  await print(`Saved the prices of ${counted(models, 'model')} to ${listFile}.\n`);
  return EXIT.ok;
}

async function download(url: string): Promise<string> {
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > MAX_LIST_BYTES) throw new Error(`it is larger than ${MAX_LIST_BYTES / 2 ** 20} MiB`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
