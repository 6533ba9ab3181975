/** Answers that are fetched in batches and kept by key. A fetch that fails is not kept. */
export class BatchCache<Key, Value> {
  readonly #answers = new Map<Key, Promise<Value>>();

  get(key: Key, fetch: () => Promise<Value>): Promise<Value> {
    return this.#answers.get(key) ?? this.#keep(key, fetch());
  }

  /** `fetch` is given only the items that have no answer yet, and answers them in order. */
  getAll<Item>(
    items: readonly Item[],
    keyOf: (item: Item) => Key,
    fetch: (missing: Item[]) => Promise<Value[]>,
  ): Promise<Value[]> {
    const missing = items.filter((item) => !this.#answers.has(keyOf(item)));
    let batch: Promise<Value[]> | undefined;
    const answer = async (item: Item): Promise<Value> =>
      (await (batch ??= fetch(missing)))[missing.indexOf(item)] as Value;
    return Promise.all(items.map((item) => this.get(keyOf(item), () => answer(item))));
  }

  forget(key: Key): void {
    this.#answers.delete(key);
  }

  clear(): void {
    this.#answers.clear();
  }

  #keep(key: Key, answer: Promise<Value>): Promise<Value> {
    this.#answers.set(key, answer);
    answer.catch(() => this.#answers.get(key) === answer && this.forget(key));
    return answer;
  }
}
