import { readInput } from '../../src/input/read.ts';
import { writeJsonLine } from '../../src/input/write.ts';

export const jsonLines = (rows: unknown[]) => `${rows.map((row) => JSON.stringify(row)).join('\n')}\n`;

/** Reads a file's content, and gives each request back as the text that would be written and as plain data. */
export async function read(content: string | Uint8Array) {
  const { kind, notes, recordings } = await readInput(new Blob([content as BlobPart]).stream());
  const written = recordings.map(({ request }) => writeJsonLine(request));
  return { ...recordings[0], kind, notes, recordings, written, request: JSON.parse(written[0]) };
}
