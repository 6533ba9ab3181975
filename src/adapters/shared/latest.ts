/** Appends to a list that holds only its latest `most` items. */
export function keepLatest<Item>(list: Item[], item: Item, most: number): void {
  if (list.push(item) > most) list.shift();
}

export function drop<Item>(list: Item[], item: Item): void {
  if (list.includes(item)) list.splice(list.indexOf(item), 1);
}
