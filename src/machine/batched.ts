/** Gathers the calls made in one turn of the event loop into one call of `many`. */
export function batched<Ask, Answer>(many: (asks: Ask[]) => Promise<Answer[]>): (ask: Ask) => Promise<Answer> {
  let batch: { asks: Ask[]; answers: Promise<Answer[]> } | undefined;
  return async (ask) => {
    if (!batch) {
      const asks: Ask[] = [];
      const answers = new Promise((ready) => process.nextTick(ready)).then(() => {
        batch = undefined;
        return many(asks);
      });
      batch = { asks, answers };
    }
    const at = batch.asks.push(ask) - 1;
    return (await batch.answers)[at] as Answer;
  };
}
