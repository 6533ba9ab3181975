import { calcPrice, findProvider } from '@pydantic/genai-prices';
import { expect, test } from 'vitest';
import { estimate } from '../../src/session/pricing/prices.ts';

test.each(['anthropic', 'openai', 'google', 'x-ai'])(
  "estimates for %s's models equal the price library's",
  (providerId) => {
    let compared = 0;
    for (const { id } of findProvider({ providerId }).models)
      for (const input of [50_000, 500_000]) {
        const ours = estimate(id, { tokens: { input, cached: 30_000, cacheWrite: 5000, output: 700 }, requests: 1 });
        const theirs = calcPrice(
          { input_tokens: input, cache_read_tokens: 30_000, cache_write_tokens: 5000, output_tokens: 700 },
          id,
        );
        const isPriced = theirs?.model_price.input_mtok !== undefined;
        const close = expect.closeTo(theirs?.total_price ?? 0, 9);
        expect({ id, usd: ours }).toEqual({ id, usd: isPriced ? close : undefined });
        compared += Number(ours !== undefined);
      }
    expect(compared).toBeGreaterThan(10);
  },
);
