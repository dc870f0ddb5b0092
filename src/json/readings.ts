/**
 * The items that the item cache holds, each with a place for what a later layer has read from it. Such an item never
 * changes, so that holds for the next request too. The place goes when the item leaves the cache.
 */
export const readings = new WeakMap<object, { reader?: unknown; result?: unknown }>();
