/** Resolves the next time that a store tells its subscribers. */
export function nextChange(store: { subscribe: (listener: () => void) => () => void }): Promise<void> {
  return new Promise((resolve) => {
    const unsubscribe = store.subscribe(() => resolve(unsubscribe()));
  });
}
