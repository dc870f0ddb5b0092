import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { countRequest } from 'contextfold';
import { seeded } from '../kernels/generators.ts';
import { realTexts } from '../tokens/real-texts.ts';
import { conversation } from './synthetic.ts';

export interface Transcript {
  readonly name: string;
  readonly json: string;
  /** Every text that a counter is asked about. */
  readonly texts: string[];
}

export interface Corpus {
  readonly label: string;
  readonly transcripts: Transcript[];
  /** Those that `compact` is timed on: the ones named `coding…`, if there are any. */
  readonly long: string[];
  readonly chinese: string;
  readonly japanese: string;
  readonly base64: string;
}

function transcriptOf(name: string, json: string): Transcript {
  const texts: string[] = [];
  countRequest(JSON.parse(json), { counter: (text) => texts.push(text) });
  return { name, json, texts: texts.filter(Boolean) };
}

function readFolder(folder: string): Transcript[] {
  const names = readdirSync(folder).filter((name) => /\.json(\.gz)?$/.test(name));
  if (names.length === 0) throw new Error(`${folder} has no .json or .json.gz request bodies.`);
  return names.sort().map((name) => {
    const bytes = readFileSync(join(folder, name));
    return transcriptOf(name, new TextDecoder().decode(name.endsWith('.gz') ? gunzipSync(bytes) : bytes));
  });
}

export function loadCorpus(folder?: string): Corpus {
  const transcripts = folder
    ? readFolder(folder)
    : Array.from({ length: 12 }, (_, at) =>
        transcriptOf(`coding-${at}`, JSON.stringify(conversation(at, 40 + 10 * at))),
      );
  const names = transcripts.map(({ name }) => name);
  const coding = names.filter((name) => name.startsWith('coding'));

  // Distinct lines only, so that repetition flatters no cache. A dependency's translated READMEs make sure of some.
  const readmes = Object.entries(realTexts()).filter(([name]) => /Chinese|Japanese/.test(name));
  const texts = [...transcripts.flatMap(({ texts }) => texts), ...readmes.map(([, text]) => text)];
  const cjk = [...new Set(texts.flatMap((text) => text.split('\n')))].filter(
    (line) => (line.match(/[\u3040-\u9fff]/g)?.length ?? 0) > line.length / 2,
  );
  const hasKana = (line) => /[\u3040-\u30ff]/.test(line);
  const random = seeded(1);
  return {
    label: `${transcripts.length} ${folder ? 'recorded' : 'synthetic'} transcripts`,
    transcripts,
    long: coding.length ? coding : names,
    chinese: cjk.filter((line) => !hasKana(line)).join('\n'),
    japanese: cjk.filter(hasKana).join('\n'),
    base64: Buffer.from(Array.from({ length: 150_000 }, () => random(256))).toString('base64'),
  };
}
