import { readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { loadCorpus } from './corpus.ts';
import { progress } from './measure.ts';

/** Each is a file in sections/ with a function of that name, and a pair of comments in the page. */
const SECTIONS = ['requests', 'interfaces', 'edge', 'start', 'growth', 'kernels'];
const PAGE = 'docs/performance.md';
const USAGE = `npm run bench -- [FOLDER] [options]

FOLDER holds agents' request bodies as .json or .json.gz. Without it, synthetic ones are generated.
  --chats FOLDER   the same for long chats
  --sections LIST  any of ${SECTIONS.join(',')} (default: all)
  --only PATTERN   only the kernels, interfaces and large inputs whose names match
  --rounds N       rounds to take the best of (default: 3)
  --docs           rewrite those sections' figures in ${PAGE}`;

function refuse(message: string): never {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    chats: { type: 'string' },
    sections: { type: 'string', default: SECTIONS.join() },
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
const sections = values.sections.split(',');
const rounds = Number(values.rounds);
if (!sections.every((name) => SECTIONS.includes(name))) refuse('--sections names an unknown section.');
if (!Number.isInteger(rounds) || rounds < 1) refuse('--rounds takes a whole number from 1 up.');
if (values.docs && values.only) refuse('--docs needs whole sections, so it cannot go with --only.');

function rewrite(name: string, markdown: string): void {
  const figures = new RegExp(`(?<=<!-- ${name} -->\\n).*(?=<!-- /${name} -->)`, 's');
  writeFileSync(
    PAGE,
    readFileSync(PAGE, 'utf8').replace(figures, () => `${markdown}\n`),
  );
}

const inFolder = (folder) => folder && resolve(process.env.INIT_CWD ?? '', folder);
const corpus = loadCorpus(inFolder(positionals[0]), inFolder(values.chats));
const run = { corpus, rounds, only: new RegExp(values.only, 'i'), folder: values.docs ? 'docs' : 'build' };
const machine = `Measured on ${cpus()[0].model.trim()} (${cpus().length} cores, ${process.platform}) with Node ${process.versions.node}, as the best of ${rounds} rounds.`;

console.log(machine);
if (values.docs) rewrite('machine', machine);
for (const name of sections) {
  const markdown = await (await import(`./sections/${name}.ts`))[name](run);
  progress('');
  console.log(`\n## ${name}\n\n${markdown}`);
  if (values.docs) rewrite(name, markdown);
}
