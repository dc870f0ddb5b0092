// Writes to the journal in the first argument, and suspends itself after comparing the state and before appending.
import { writeSync } from 'node:fs';
import { journalStore } from '../../src/cli/server/journal-store.ts';

const write = JSON.parse(process.argv[3]);
const isWritten = await journalStore(process.argv[2]).write({
  ...write,
  get records() {
    writeSync(1, 'suspending');
    process.kill(process.pid, 'SIGSTOP');
    return write.records;
  },
});
process.exitCode = isWritten ? 0 : 3;
