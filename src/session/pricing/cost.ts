import type { Usage } from '../session.ts';
import { estimate } from './prices.ts';

export interface Cost {
  usd: number;
  /** From the price list, not from the agent. */
  estimated: boolean;
}

/** `undefined` where nothing was recorded, or some model's price is unknown. */
export function costOf(usage: Usage): Cost | undefined {
  if (usage.costUsd !== undefined) return { usd: usage.costUsd, estimated: false };
  let usd: number | undefined;
  for (const [model, used] of Object.entries(usage.byModel)) {
    if (!used.tokens.input && !used.tokens.output) continue;
    const price = estimate(model, used);
    if (price === undefined) return undefined;
    usd = (usd ?? 0) + price;
  }
  return usd === undefined ? undefined : { usd, estimated: true };
}
