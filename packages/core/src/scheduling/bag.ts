/** What a bag can hold. An item is in one bag at a time, which keeps its index here. */
export interface BagItem {
  bagIndex: number;
}

/**
 * Items in no order, for those that come and go by the thousand. A `Set` would make a new table again and again, and each
 * old one keeps its items, with their bodies, until a full garbage collection.
 */
export interface Bag<Item> {
  readonly items: readonly Item[];
  add(item: Item): void;
  delete(item: Item): void;
}

export function createBag<Item extends BagItem>(): Bag<Item> {
  const items: Item[] = [];
  return {
    items,
    add(item) {
      item.bagIndex = items.push(item) - 1;
    },
    delete(item) {
      if (items[item.bagIndex] !== item) return;
      const last = items.pop() as Item;
      if (last === item) return;
      last.bagIndex = item.bagIndex;
      items[last.bagIndex] = last;
    },
  };
}
