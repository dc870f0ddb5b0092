import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { countRequest } from 'contextfold';
import { readTranscript } from '../../src/formats/read.ts';
import { seeded } from '../kernels/generators.ts';
import { realTexts } from '../tokens/real-texts.ts';
import { chat, conversation } from './synthetic.ts';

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
  /** Long conversations without tools. */
  readonly chats: Transcript[];
  readonly chatLabel: string;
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
  return names.sort().flatMap((name) => {
    const bytes = readFileSync(join(folder, name));
    const json = new TextDecoder().decode(name.endsWith('.gz') ? gunzipSync(bytes) : bytes);
    try {
      return transcriptOf(name, json);
    } catch (error) {
      console.error(`Skipping ${name}: ${error.message}`);
      return [];
    }
  });
}

export const longOnes = ({ transcripts, long }: Corpus) => transcripts.filter(({ name }) => long.includes(name));

/** The requests that a conversation went through, oldest first. */
export function requestsOf({ json }: Pick<Transcript, 'json'>) {
  const { messages, withMessages } = readTranscript(JSON.parse(json));
  const raws = messages.map(({ raw }) => raw);
  const isPoint = (count) => messages[count - 1].role !== 'model' && (messages[count]?.role ?? 'model') === 'model';
  return messages.flatMap((_, at) => (isPoint(at + 1) ? [withMessages(raws.slice(0, at + 1))] : []));
}

export function loadCorpus(folder?: string, chatFolder?: string): Corpus {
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
    chats: chatFolder
      ? readFolder(chatFolder)
      : Array.from({ length: 5 }, (_, at) => transcriptOf(`chat-${at}`, JSON.stringify(chat(at, 600)))),
    chatLabel: chatFolder ? 'recorded' : 'synthetic',
    chinese: cjk.filter((line) => !hasKana(line)).join('\n'),
    japanese: cjk.filter(hasKana).join('\n'),
    base64: Buffer.from(Array.from({ length: 150_000 }, () => random(256))).toString('base64'),
  };
}
