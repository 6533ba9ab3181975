import type { Usage } from '../session/session.ts';

export interface Cost {
  usd: number;
  /** From the price list, not from the agent. */
  estimated: boolean;
}

/** `undefined` where nothing was recorded, or some model's price is unknown. The price list loads on first need. */
export async function costOf(usage: Usage): Promise<Cost | undefined> {
  if (usage.costUsd !== undefined) return { usd: usage.costUsd, estimated: false };
  const models = Object.entries(usage.byModel).filter(
    ([, { tokens }]) => (tokens.input ?? 0) + (tokens.output ?? 0) > 0,
  );
  if (models.length === 0) return undefined;
  const { estimate } = await import('./prices.ts');
  let usd = 0;
  for (const [model, used] of models) {
    const price = estimate(model, used);
    if (price === undefined) return undefined;
    usd += price;
  }
  return { usd, estimated: true };
}
