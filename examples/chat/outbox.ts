// A write to IndexedDB takes a moment, and a reload in that moment would lose it. So what the user asks for is first
// noted in localStorage, which is written at once, and is crossed off when the conversation has taken it.

export type Change = { readonly type: 'send'; readonly text: string } | { readonly type: 'delete' };
/** `tab` names the tab that asked for the change. */
export type Entry = Change & { readonly id: string; readonly tab: string; readonly order: number };

// Each entry has a key of its own, so that two tabs cannot overwrite each other's.
const PREFIX = 'chat-outbox:';

/** The entries that wait, oldest first. */
export function list(): Entry[] {
  return Object.entries(localStorage)
    .filter(([key]) => key.startsWith(PREFIX))
    .map(([, json]): Entry => JSON.parse(json))
    .sort((a, b) => a.order - b.order);
}

export function add(change: Change, tab: string): void {
  const entry: Entry = { ...change, tab, id: crypto.randomUUID(), order: (list().at(-1)?.order ?? 0) + 1 };
  localStorage.setItem(PREFIX + entry.id, JSON.stringify(entry));
}

export function remove({ id }: Entry): void {
  localStorage.removeItem(PREFIX + id);
}
