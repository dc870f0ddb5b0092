// Unfinished text, kept for this tab so that a reload does not lose it.

export interface Drafts {
  /** What the user has typed and not sent. */
  message: string;
  /** What has arrived of a reply, and the place in the history and the text of the message that it answers. */
  reply: { readonly index: number; readonly question: string; readonly content: string };
}

const keyOf = (name: keyof Drafts): string => `chat-draft:${name}`;

export function load<Name extends keyof Drafts>(name: Name): Drafts[Name] | undefined {
  return JSON.parse(sessionStorage.getItem(keyOf(name)) ?? 'null') ?? undefined;
}

export function remove(name: keyof Drafts): void {
  sessionStorage.removeItem(keyOf(name));
}

export function save<Name extends keyof Drafts>(name: Name, draft: Drafts[Name]): void {
  try {
    sessionStorage.setItem(keyOf(name), JSON.stringify(draft));
  } catch {
    // The storage is full. The text is still on the page, and an older draft must not come back in its place.
    remove(name);
  }
}
