// A record is a list of entries. Two copies of one are merged by taking the later version of each entry, so instances
// that share a store need no lock.
import * as v from 'valibot';
import { RECORD_LIFETIME_MS } from './store.ts';

const entrySchema = v.object({
  section: v.string(),
  /** The hash of the history that the entry belongs to. No request with another history can read it. */
  history: v.string(),
  /** Tells apart the entries of one section for one history. */
  name: v.string(),
  /** The tools that its writer was shown, where those may tell one person from another. */
  tools: v.optional(v.object({ names: v.string(), definitions: v.string() })),
  /** Higher than that of every entry that its writer had seen. */
  version: v.number(),
  /** How many of the section's entries a conversation keeps. */
  most: v.number(),
  json: v.string(),
});
export type Entry = v.InferOutput<typeof entrySchema>;

const storedSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ format: v.literal(1), expires: v.number(), entries: v.array(entrySchema) }),
);

/** At two bytes each, this is well within the 2 MB that a Durable Object takes as one value. */
const MAX_CHARACTERS = 600_000;
/** What an entry is reckoned to take besides its value. */
const ENTRY_CHARACTERS = 150;
/** Entries of other branches: replies that were generated again, edited messages, or others who began the same way. */
const MOST_FOREIGN = 64;

export const sizeOf = ({ json }: Entry): number => json.length + ENTRY_CHARACTERS;

export const encodeEntries = (entries: readonly Entry[]): string =>
  JSON.stringify({ format: 1, expires: Date.now() + RECORD_LIFETIME_MS, entries });

/** Gives nothing for a record that has expired, or that this version cannot read. */
export function decodeEntries(stored: unknown): Entry[] | undefined {
  const { success, output } = v.safeParse(storedSchema, stored);
  return success && output.expires > Date.now() ? output.entries : undefined;
}

/** The latest version of each entry, newest first, as far as there is room. The conversation's own get theirs first. */
export function mergeEntries(all: readonly Entry[], isOwn: (entry: Entry) => boolean): Entry[] {
  const ranked = all.toSorted((a, b) => Number(isOwn(b)) - Number(isOwn(a)) || b.version - a.version);
  const seen = new Set<string>();
  const counts = new Map<string | undefined, number>();
  let room = MAX_CHARACTERS;
  return ranked.filter((entry) => {
    const id = `${entry.section} ${entry.history} ${entry.name}`;
    if (seen.has(id)) return false;
    seen.add(id);
    const [group, most] = isOwn(entry) ? [entry.section, entry.most] : [undefined, MOST_FOREIGN];
    const count = counts.get(group) ?? 0;
    if (count >= most || sizeOf(entry) > room) return false;
    counts.set(group, count + 1);
    room -= sizeOf(entry);
    return true;
  });
}
