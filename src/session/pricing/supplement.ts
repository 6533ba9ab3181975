// What the bundled price list lacks. Drop a line when the list gains it.
import type { ModelPrices, Rate } from './rates.ts';

type Figures = [input: number, cached: number, cacheWrite: number, output: number];

function flat(contextWindow: number, ...[input, cached, cacheWrite, output]: Figures): ModelPrices {
  return { rates: [{ input, cached, cacheWrite, output }], contextWindow };
}

/** Above 272,000 tokens of input, OpenAI doubles the input rates and adds half to the output rate. */
function openAi(...[input, cached, cacheWrite, output]: Figures): ModelPrices {
  const rising = (base: number, factor = 2): Rate => ({ base, tiers: [{ start: 272_000, price: base * factor }] });
  const rates = { input: rising(input), cached: rising(cached), cacheWrite: rising(cacheWrite) };
  return { rates: [{ ...rates, output: rising(output, 1.5) }], contextWindow: 1_050_000 };
}

/** Opus 5.6 reproduces the costs that Claude Code 2.1.358 reports. The rest are from the catalogue in Pi 1.10. */
export const NEWER_MODELS = new Map<string, ModelPrices>([
  ['claude-opus-5-6', flat(1_000_000, 4, 0.2, 5, 20)],
  ['claude-fable-5-2', flat(1_000_000, 8, 0.2, 10, 40)],
  ['gpt-6-cyber', openAi(20, 2, 25, 100)],
  ['gpt-6.1-terra', openAi(1, 0.05, 1.25, 5)],
  ['gpt-6.2-astra', openAi(8, 0.4, 10, 40)],
  ['gpt-6.2-sol', openAi(2, 0.1, 2.5, 10)],
  ['gpt-6.3-astra', openAi(8, 0.4, 10, 40)],
  ['gemini-4-carbon', flat(1_048_576, 4, 0.2, 4, 20)],
  ['gemini-4-hydrogen', flat(1_048_576, 1.5, 0.075, 1.5, 7.5)],
  ['gemini-4-neon', flat(1_048_576, 3, 0.15, 3, 15)],
  ['kimi-k3.1-pro', flat(1_048_576, 2, 0.2, 2, 10)],
  ['kimi-k3.1-pro-highspeed', flat(1_048_576, 4, 0.2, 4, 20)],
  ['glm-5.4', flat(1_000_000, 1.4, 0.26, 1.4, 4.4)],
]);

/** Codex's approval reviewer does not record its model. ccusage and codeburn both price it as this one. */
export const AUTO_REVIEW_MODEL = 'gpt-5.5';

/** Fast mode doubles a model's rates, but for these. The figures are those of the `-fast` models at OpenRouter and Vercel. */
export function fastMultiplier(model: string): number {
  if (/claude-opus-4[.-][67](?!\d)/.test(model)) return 6;
  return /gpt-5\.5(?!\d)/.test(model) ? 2.5 : 2;
}
