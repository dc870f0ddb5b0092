import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { chart } from './chart.ts';
import { loadCorpus } from './corpus.ts';
import { progress, race } from './race.ts';
import { report } from './report.ts';
import { RUNTIMES } from './runtimes.ts';
import { edge, growth, load, nextRequest } from './studies.ts';

const PARTS = [...Object.keys(RUNTIMES), 'load', 'next', 'growth', 'edge'];
const USAGE = `npm run bench -- [FOLDER] [options]

FOLDER holds request bodies as .json or .json.gz. Without it, synthetic ones are generated.
  --parts LIST     any of ${PARTS.join(',')} (default: all)
  --only PATTERN   only the contests whose names match
  --rounds N       rounds to take the best of (default: 3)
  --docs           rewrite the figures in docs/performance.md and its chart`;

function refuse(message: string): never {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    parts: { type: 'string', default: PARTS.join() },
    only: { type: 'string', default: '' },
    rounds: { type: 'string', default: '3' },
    docs: { type: 'boolean' },
    help: { type: 'boolean' },
  },
});
if (values.help) {
  console.log(USAGE);
  process.exit(0);
}
const parts = values.parts.split(',');
const rounds = Number(values.rounds);
if (!parts.every((part) => PARTS.includes(part))) refuse('--parts names an unknown part.');
if (!Number.isInteger(rounds) || rounds < 1) refuse('--rounds takes a whole number from 1 up.');
if (values.docs && (values.only || parts.length < PARTS.length)) refuse('--docs needs a full run.');

const corpus = loadCorpus(positionals[0] && resolve(process.env.INIT_CWD ?? '', positionals[0]));
const speeds = {};
for (const [part, start] of Object.entries(RUNTIMES)) {
  const runtime = parts.includes(part) ? await start() : undefined;
  if (!runtime) continue;
  speeds[runtime.name] = await race(runtime, corpus, rounds, new RegExp(values.only, 'i')).finally(runtime.close);
}

const size = (text) => `${Math.round(Buffer.byteLength(text) / 1000).toLocaleString('en-US')} KB`;
const text = corpus.transcripts.flatMap(({ texts }) => texts).join('');
const markdown = report({
  method: `Measured on ${cpus()[0].model.trim()} (${cpus().length} cores, ${process.platform}), best of ${rounds} rounds.
Input: ${corpus.label} (${size(text)} of text; \`compact\` runs on ${corpus.long.length} of them), ${size(corpus.chinese)} of Chinese, ${size(corpus.japanese)} of Japanese and ${size(corpus.base64)} of base64.`,
  speeds,
  load: parts.includes('load') && (await load(rounds)),
  next: parts.includes('next') && (await nextRequest(corpus, rounds)),
  growth: parts.includes('growth') && (await growth(rounds)),
  edge: parts.includes('edge') && (await edge(corpus, rounds)),
});
progress('');
console.log(markdown);

const folder = values.docs ? 'docs' : 'build';
const [first] = Object.keys(speeds);
if (first) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/performance.svg`, chart(`MB/s in ${first}, on ${corpus.label}`, speeds[first]));
  console.error(`\nThe chart is in ${folder}/performance.svg.`);
}
if (values.docs) {
  const page = readFileSync('docs/performance.md', 'utf8');
  const figures = /(?<=<!-- figures -->\n).*(?=<!-- \/figures -->)/s;
  writeFileSync(
    'docs/performance.md',
    page.replace(figures, () => `${markdown}\n`),
  );
}
