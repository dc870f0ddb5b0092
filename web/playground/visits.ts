// Each conversation that is opened gets an entry in the tab's history, so Back, Forward and a reload all bring it back
// with its settings. Logs can hold secrets, so the file is stored encrypted, under a key that only that entry has: once
// the tab's history is gone, nobody can read it.
import { createStore, delMany, get, keys, set } from 'idb-keyval';
import type { Settings } from './protocol.ts';

/** What `history.state` holds. */
export interface Visit {
  /** The conversations of one file share it. */
  readonly id: string;
  readonly name: string;
  /** Which of the file's conversations is open. */
  readonly choice: number;
  /** Absent for the sample. */
  readonly file?: { readonly id: number; readonly key: Uint8Array<ArrayBuffer>; readonly iv: Uint8Array<ArrayBuffer> };
}

const KEPT_FOR_MS = 24 * 60 * 60 * 1000;
const store = createStore('contextfold-playground', 'files');
/** The files that this page has read. They serve while it stays open, even if the browser refuses to store them. */
const files = new Map<number, Blob>();

const randomBytes = (length: number): Uint8Array<ArrayBuffer> => crypto.getRandomValues(new Uint8Array(length));
const cipherKey = (key: BufferSource): Promise<CryptoKey> =>
  crypto.subtle.importKey('raw', key, 'AES-GCM', false, ['encrypt', 'decrypt']);

/** Stores a file, under an id that is the time, so that old ones can be found. */
export async function keepFile(file: Blob): Promise<Visit['file']> {
  const kept = { id: Date.now() + Math.random(), key: randomBytes(32), iv: randomBytes(12) };
  files.set(kept.id, file);
  try {
    const bytes = await file.arrayBuffer();
    // A copy, because the browser will not read a file again once it has changed, as a running agent's log does.
    files.set(kept.id, new Blob([bytes]));
    await set(
      kept.id,
      await crypto.subtle.encrypt({ name: 'AES-GCM', iv: kept.iv }, await cipherKey(kept.key), bytes),
      store,
    );
  } catch {
    // With storage full or turned off, the file is lost only on a reload, and `fileOf` then says so.
  }
  return kept;
}

export async function fileOf({ file }: Visit): Promise<Blob | undefined> {
  if (!file) return undefined;
  if (!files.has(file.id)) {
    const stored = await get<ArrayBuffer>(file.id, store);
    if (!stored) throw new Error('it is no longer kept in this browser. Open it again.');
    const bytes = await crypto.subtle.decrypt({ name: 'AES-GCM', iv: file.iv }, await cipherKey(file.key), stored);
    files.set(file.id, new Blob([bytes]));
  }
  return files.get(file.id);
}

/** Whether a visit is to a file with this name and these very bytes, or to the sample if there is no file. */
export async function isVisitTo(visit: Visit, name: string, file: Blob | undefined): Promise<boolean> {
  const own = await fileOf(visit);
  if (visit.name !== name || own?.size !== file?.size) return false;
  // IndexedDB has the platform's only comparison of buffers.
  return !own || !file || indexedDB.cmp(await own.arrayBuffer(), await file.arrayBuffer()) === 0;
}

export async function deleteOldFiles(): Promise<void> {
  const ids = await keys<number>(store);
  await delMany(
    ids.filter((id) => id < Date.now() - KEPT_FOR_MS),
    store,
  );
}

export const newVisit = (source: Omit<Visit, 'id'>): Visit => ({ ...source, id: randomBytes(8).join('.') });

const settingsKey = ({ id, choice }: Visit): string => `playground:${id}:${choice}`;

// Settings change with each step of the slider, more often than browsers let a page rewrite its history.
export const saveSettings = (visit: Visit, settings: Settings): void =>
  sessionStorage.setItem(settingsKey(visit), JSON.stringify(settings));

export const savedSettings = (visit: Visit): Settings | null =>
  JSON.parse(sessionStorage.getItem(settingsKey(visit)) ?? 'null');
