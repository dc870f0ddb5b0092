// A conversation's store on disk, which any number of processes may share. Each write is a line of JSON that is appended
// to one file, and no byte of the file is ever changed. The order of the lines settles every race: a line counts if it
// was decided on the state that the lines before it lead to. So a writer appends, and then reads whether its line
// counted. There is no lock, and a process may be suspended or killed at any point.

import { closeSync, constants, fstatSync, fsyncSync, mkdirSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { memoryStore } from '../../conversation/stores/memory.ts';
import type { ConversationStore, StoreWrite } from '../../conversation/stores/store.ts';
import { ContextfoldError } from '../../errors.ts';
import { tryParse } from '../../json/try-parse.ts';

const NEWLINE = 10;
/** So many bytes from its start hold a random id, and tell a file from one that was made after a delete. */
const OPENING_LENGTH = 128;
const THIS_PROCESS = `${process.pid} ${crypto.randomUUID()}`;

/** Journals from before they could be shared have neither field. */
interface Line extends StoreWrite {
  readonly id?: string;
  /** How many lines counted when this one was decided on. */
  readonly after?: number;
}

function bytesOf(descriptor: number, from: number, to: number): Buffer {
  const bytes = Buffer.allocUnsafe(Math.max(0, to - from));
  return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, from));
}

/** What the lines that have been read add up to. */
class Replay {
  readonly memory = memoryStore();
  state: string | undefined;
  counted = 0;
  #length = 0;
  #opening: Buffer = Buffer.alloc(0);

  isOf(descriptor: number): boolean {
    return bytesOf(descriptor, 0, this.#opening.length).equals(this.#opening);
  }

  /** Reads the whole lines that are new, and returns the ids of those that count. */
  catchUp(descriptor: number): (string | undefined)[] {
    const bytes = bytesOf(descriptor, this.#length, fstatSync(descriptor).size);
    const ids: (string | undefined)[] = [];
    this.#opening = bytesOf(descriptor, 0, Math.min(OPENING_LENGTH, this.#length + bytes.length));
    for (let start = 0, end = bytes.indexOf(NEWLINE); end >= 0; start = end + 1, end = bytes.indexOf(NEWLINE, start)) {
      // A write that broke off is not JSON, and was never acknowledged.
      const line = end > start ? tryParse<Line>(bytes.toString('utf8', start, end)) : undefined;
      if (line && this.#apply(line)) ids.push(line.id);
      this.#length += end + 1 - start;
    }
    return ids;
  }

  #apply(line: Line): boolean {
    const hasLostRace = line.after !== undefined && line.after < this.counted;
    if (hasLostRace) return false;
    if (line.expected !== this.state) throw new ContextfoldError('persistence', 'a line of the journal is missing');
    // The memory store has done its work by the time that the call returns.
    void this.memory.write(line);
    this.state = line.state;
    this.counted++;
    return true;
  }
}

/** An id that is in use again only means that a lease has to lapse by itself. */
function isRunning(name: string): boolean {
  const pid = Number(/^\d+(?= )/.exec(name)?.[0]);
  try {
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}

export function journalStore(file: string): ConversationStore {
  let replay = new Replay();

  /** Runs `use` on the file once all of it has been read. The calls block, so nothing else in this process comes between. */
  function withFile(flags: number, use: (descriptor: number) => boolean = () => true): boolean {
    let descriptor: number;
    try {
      descriptor = openSync(file, flags, 0o600);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || flags & constants.O_CREAT) throw error;
      replay = new Replay();
      return false;
    }
    try {
      if (!replay.isOf(descriptor)) replay = new Replay();
      replay.catchUp(descriptor);
      return use(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }

  function append(descriptor: number, write: StoreWrite): boolean {
    if (write.expected !== replay.state) return false;
    const id = crypto.randomUUID();
    // The first line break ends any write that broke off. All goes in one call, which no other append can split.
    const bytes = Buffer.from(`\n${JSON.stringify({ id, after: replay.counted, ...write } satisfies Line)}\n`);
    if (writeSync(descriptor, bytes) < bytes.length) throw new Error('the disk took only a part of a write');
    fsyncSync(descriptor);
    return replay.catchUp(descriptor).includes(id);
  }

  return {
    process: THIS_PROCESS,
    isRunning,
    async state() {
      withFile(constants.O_RDONLY);
      return replay.state;
    },
    read: (list, from, to, maxLength) => replay.memory.read(list, from, to, maxLength),
    findKey: (key) => replay.memory.findKey(key),
    async write(write) {
      const isFirst = write.expected === undefined;
      if (isFirst) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      const flags = constants.O_RDWR | constants.O_APPEND | (isFirst ? constants.O_CREAT : 0);
      return withFile(flags, (descriptor) => append(descriptor, write));
    },
    async clear() {
      rmSync(file, { force: true });
      replay = new Replay();
    },
  };
}
