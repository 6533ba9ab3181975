/** Appends to a list that holds only its latest `most` items. */
export function keepLatest<Item>(list: Item[], item: Item, most: number): void {
  if (list.push(item) > most) list.shift();
}
