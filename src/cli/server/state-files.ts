// The records of conversations on disk, a file for each. They quote conversations, so only their owner may read them.
import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { RECORD_LIFETIME_MS, type StateStore } from '../../state/store.ts';
import type { Remembering } from '../../worker/remembering.ts';

const SWEEP_EVERY_MS = 3_600_000;

function ignoreMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}

/** Deletes the records that have expired, and what a crash left half written. */
async function sweep(directory: string): Promise<void> {
  for (const name of (await readdir(directory).catch(ignoreMissing)) ?? []) {
    const file = join(directory, name);
    const written = name.startsWith('contextfold-') ? await stat(file).catch(ignoreMissing) : undefined;
    if (written && written.mtimeMs < Date.now() - RECORD_LIFETIME_MS) await rm(file, { force: true });
  }
}

/** Any number of processes may share the directory. Expired records are deleted at the start, and then every hour. */
export function stateIn(directory: string): StateStore {
  const fileOf = (key: string): string => join(directory, `${encodeURIComponent(key)}.json`);
  // A directory that cannot be swept cannot be written either, and that is reported.
  const sweepQuietly = (): Promise<void> => sweep(directory).catch(() => {});
  void sweepQuietly();
  setInterval(sweepQuietly, SWEEP_EVERY_MS).unref();
  return {
    get: (key) => readFile(fileOf(key), 'utf8').catch(ignoreMissing),
    // The file is renamed into place, so that no reader sees half of it.
    async set(key, value) {
      const draft = `${fileOf(key)}.${randomUUID()}`;
      await mkdir(directory, { recursive: true, mode: 0o700 });
      try {
        await writeFile(draft, value, { mode: 0o600 });
        await rename(draft, fileOf(key));
      } catch (error) {
        await rm(draft, { force: true });
        throw error;
      }
    },
    delete: (key) => rm(fileOf(key), { force: true }),
  };
}

/** The app's options for a server on this machine that has the state directory `state`. */
export const rememberingIn = (state: string): Remembering => ({
  state: stateIn(join(state, 'records')),
  summarisesIdle: true,
});
