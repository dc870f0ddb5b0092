// Stats on disk: a folder for each caller, a file for each day and a line for each addition. Lines are only appended,
// so a server and any number of wrapped agents can share the files with no lock.
import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { addToDay, dayOf, KEPT_DAYS, type StatsRow, type StatsStore } from '../../worker/stats/figures.ts';

const dayFiles = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).filter((name) => /^\d{4}-\d\d-\d\d\.jsonl$/.test(name)) : [];

async function readDay(file: string): Promise<StatsRow[]> {
  const rows: StatsRow[] = [];
  // A row is flat, so a line that a crash broke off is one that lacks its closing brace.
  for (const line of (await readFile(file, 'utf8')).match(/^\{.*\}$/gm) ?? []) addToDay(rows, JSON.parse(line));
  return rows;
}

export function statsIn(directory: string): StatsStore {
  return {
    // The calls block, so that nothing is left unwritten when the process ends.
    async add(caller, row) {
      const folder = join(directory, caller);
      const file = join(folder, `${row.day}.jsonl`);
      if (!existsSync(file)) {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        const expired = dayFiles(folder).filter((name) => name < dayOf(row.day, -KEPT_DAYS));
        for (const name of expired) rmSync(join(folder, name), { force: true });
      }
      // The line break comes first, so that a broken line does not take the next one with it.
      appendFileSync(file, `\n${JSON.stringify(row)}`);
    },
    async read(caller, from) {
      const folder = join(directory, caller);
      const rows: StatsRow[] = [];
      for (const name of dayFiles(folder)) if (name >= from) rows.push(...(await readDay(join(folder, name))));
      return rows;
    },
  };
}
