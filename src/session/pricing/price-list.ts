// The bundler runs this module and keeps only its result: loading the whole library takes as long as a bare Node.
import { waitForUpdate } from '@pydantic/genai-prices';
import { compactPriceList, type PriceList } from './rates.ts';

// With no update asked for, this is the list that ships in the package.
const providers = await waitForUpdate();

export const bundledPrices = (): PriceList => compactPriceList(providers);
