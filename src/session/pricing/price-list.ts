// The bundler runs this module and keeps only its result: loading the whole list takes as long as a bare Node.
import { calcPrice, type MatchLogic, type ModelInfo, type ModelPrice, waitForUpdate } from '@pydantic/genai-prices';

export interface Maker {
  match: MatchLogic;
  models: { match: MatchLogic; rates: Rates }[];
}

/** Dollars for a million tokens. */
export type Rates = Record<'input' | 'cached' | 'cacheWrite' | 'output', ModelPrice[string]>;

// With no update asked for, this is the list that ships in the package.
const providers = (await waitForUpdate()) ?? [];

function ratesOf(model: ModelInfo): Rates {
  const provider = { id: '', name: '', api_pattern: '', models: [{ ...model, match: { equals: 'this' } }] };
  const today = calcPrice({}, 'this', { provider })?.model_price ?? {};
  const { input_mtok: input, cache_read_mtok: cached = input, cache_write_mtok: cacheWrite = input } = today;
  return { input, cached, cacheWrite, output: today.output_mtok };
}

/** The providers that can be told from a model's name, with the rates in force today. */
export const makers: Maker[] = providers.flatMap(({ model_match: match, models }) =>
  match ? [{ match, models: models.map((model) => ({ match: model.match, rates: ratesOf(model) })) }] : [],
);
