/**
 * For each item that the item cache holds, a place for the message that a format has made of it. Such an item never
 * changes, so the message holds for the next request too. The place goes when the item leaves the cache.
 */
export const derived = new WeakMap<object, { format?: unknown; message?: unknown }>();
