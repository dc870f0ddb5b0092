// A conversation's store on disk. Each write is one line of JSON in a file, and opening the file replays the lines.
import { appendFileSync, existsSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { memoryStore } from '../../conversation/stores/memory.ts';
import type { ConversationStore, StoreWrite } from '../../conversation/stores/store.ts';
import { ContextfoldError } from '../../errors.ts';

const NEWLINE = 10;

/** Only one store at a time may have the file open. */
export async function openJournalStore(file: string): Promise<ConversationStore> {
  const memory = memoryStore();
  const journal = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  let state: string | undefined;
  /** The length of the whole lines. What follows them is a write that broke off, and so was never acknowledged. */
  let length = 0;

  for (let end = journal.indexOf(NEWLINE); end >= 0; end = journal.indexOf(NEWLINE, length)) {
    const write: StoreWrite = JSON.parse(journal.toString('utf8', length, end));
    if (!(await memory.write(write))) throw new ContextfoldError('persistence', 'a line is missing', { path: file });
    state = write.state;
    length = end + 1;
  }

  return {
    ...memory,
    process: crypto.randomUUID(),
    // The file calls block, so that no other write can come between the comparison and the append.
    async write(write) {
      if (write.expected !== state) return false;
      const line = Buffer.from(`${JSON.stringify(write)}\n`);
      if (existsSync(file)) truncateSync(file, length);
      appendFileSync(file, line, { mode: 0o600, flush: true });
      state = write.state;
      length += line.length;
      return memory.write(write);
    },
    async clear() {
      rmSync(file, { force: true });
      state = undefined;
      length = 0;
      await memory.clear();
    },
  };
}
