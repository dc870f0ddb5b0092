// A page that unloads aborts its IndexedDB transactions, a delete among them. `localStorage` is written at once, so a
// delete is noted there first, and whichever page next opens the conversation finishes it.

export interface PendingDelete {
  /** When the delete was asked for, in milliseconds since 1970, if one is unfinished. */
  askedAt(): number | undefined;
  note(): void;
  forget(): void;
}

/** Workers have no `localStorage`, and a page may be denied it or find it full. The delete itself still runs. */
function inLocalStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(window.localStorage);
  } catch {
    return undefined;
  }
}

export function pendingDelete(database: string, id: string): PendingDelete {
  const key = `contextfold-delete ${JSON.stringify([database, id])}`;
  return {
    askedAt: () => Number(inLocalStorage((storage) => storage.getItem(key))) || undefined,
    note: () => inLocalStorage((storage) => storage.setItem(key, String(Date.now()))),
    forget: () => inLocalStorage((storage) => storage.removeItem(key)),
  };
}
