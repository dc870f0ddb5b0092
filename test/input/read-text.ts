import { readInput } from '../../src/input/read.ts';
import { writeJsonLine } from '../../src/input/write.ts';

export const jsonLines = (rows: unknown[]) => `${rows.map((row) => JSON.stringify(row)).join('\n')}\n`;

/** Reads a file's content, and gives each request back as the text that would be written and as plain data. */
export async function read(content: string | Uint8Array) {
  const { kind, notes, requests } = await readInput(new Blob([content as BlobPart]).stream());
  const written = requests.map(writeJsonLine);
  return { kind, notes, written, request: JSON.parse(written[0]) };
}
