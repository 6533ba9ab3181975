import { calcPrice } from '@pydantic/genai-prices';
import type { Usage } from '../session/session.ts';

export function estimate(model: string, { tokens, requests }: Usage['byModel'][string]): number | undefined {
  if (tokens.input === undefined || tokens.output === undefined) return undefined;
  // Rates rise with the size of one request, so the average request is priced, not the session's sum.
  const times = Math.max(1, requests);
  const average = {
    input_tokens: tokens.input / times,
    cache_read_tokens: (tokens.cached ?? 0) / times,
    cache_write_tokens: (tokens.cacheWrite ?? 0) / times,
    output_tokens: tokens.output / times,
  };
  try {
    const price = calcPrice(average, model);
    return price ? price.total_price * times : undefined;
  } catch {
    // It refuses counts that contradict each other.
    return undefined;
  }
}
