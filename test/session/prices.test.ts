import { calcPrice, findProvider } from '@pydantic/genai-prices';
import { afterEach, expect, test } from 'vitest';
import { priceOf } from '../../src/session/pricing/cost.ts';
import { usePrices } from '../../src/session/pricing/prices.ts';

const NOW = Date.parse('2026-12-01T12:00Z');
const usd = (model, tokens, billing = {}, at = NOW) => priceOf({ kind: 'usage', tokens, billing, at }, model)?.usd;
const MILLION_IN = { input: 1e6, output: 0 };

afterEach(() => usePrices({ own: {} }));

test.each(['anthropic', 'openai', 'google', 'x-ai', 'deepseek'])(
  "estimates for %s's models equal the price library's, at each size and date",
  (providerId) => {
    let compared = 0;
    for (const { id } of findProvider({ providerId }).models)
      for (const input of [50_000, 500_000])
        for (const at of [NOW, Date.parse('2026-02-20T02:00Z')]) {
          const theirs = calcPrice(
            { input_tokens: input, cache_read_tokens: 30_000, cache_write_tokens: 5000, output_tokens: 700 },
            id,
            { timestamp: new Date(at) },
          );
          if (theirs?.model_price.input_mtok === undefined || theirs.provider.id !== providerId) continue;
          const ours = usd(id, { input, cached: 30_000, cacheWrite: 5000, output: 700 }, { promptTokens: input }, at);
          expect({ id, usd: ours }).toEqual({ id, usd: expect.closeTo(theirs.total_price, 9) });
          compared++;
        }
    expect(compared).toBeGreaterThan(10);
  },
);

test.each([
  ['anthropic/claude-opus-4.6', 5],
  ['openrouter/anthropic/claude-opus-5.6', 4],
  ['claude-opus-5-6[1m]', 4],
  ['Claude-Opus-5-6-20261101', 4],
  ['claude-haiku-4-5@20251001', 1],
  ['global.anthropic.claude-haiku-4-5-20251001-v1:0', 1],
  ['us.anthropic.claude-haiku-4-5-20251001-v1:0', 1.1],
  ['arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-5-6-v1', 4],
  ['openai.gpt-6.3-astra', 8],
  ['azure/gpt-5.5(high)', 5],
  ['models/gemini-2.5-pro', 1.25],
  ['glm-5.4:thinking', 1.4],
  ['qwen/qwen3-coder:free', 0],
  ['claude-opus-4.6-fast', 30],
  ['openai/gpt-5.5-fast', 12.5],
  ['grok-4-fast-reasoning', 0.2],
  ['codex-auto-review', 5],
  ['gpt-6.2-sol-codex', 2],
  ['kimi/kimi-k3[1m]', 3],
  ['GLM-5.4-TEE', 1.4],
  ['claude-haiku-4.5', 1],
  ['gpt-99', undefined],
  ['constructor', undefined],
])('%s costs $%s for a million tokens of input', (model, expected) => {
  expect(usd(model, MILLION_IN)?.toFixed(6)).toBe(expected?.toFixed(6));
});

test("the user's price wins, however the model's name is decorated, and an agent's own figure wins over both", () => {
  usePrices({ own: { 'claude-opus-4-6': { input: 1, output: 2, fast: 3 } } });
  expect(usd('us.anthropic.claude-opus-4-6-v1:0', MILLION_IN)).toBe(1);
  expect(usd('claude-opus-4-6', MILLION_IN, { speed: 'fast' })).toBe(3);
  expect(usd('claude-opus-4-6', MILLION_IN, { usd: 7 })).toBe(7);
  expect(usd('claude-opus-4-6', MILLION_IN, { usd: 0 })).toBe(1);
});
