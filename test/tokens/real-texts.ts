import { readFileSync } from 'node:fs';

const FILES = {
  'English prose': '@biomejs/biome/README.md',
  Japanese: '@biomejs/biome/README.ja.md',
  'Simplified Chinese': '@biomejs/biome/README.zh-CN.md',
  'Traditional Chinese': '@biomejs/biome/README.zh-TW.md',
  Korean: '@biomejs/biome/README.kr.md',
  Russian: '@biomejs/biome/README.ru.md',
  Hindi: '@biomejs/biome/README.hi.md',
  French: '@biomejs/biome/README.fr.md',
  Polish: '@biomejs/biome/README.pl.md',
  Thai: 'zod/v4/locales/th.js',
  Arabic: 'zod/v4/locales/ar.js',
  TypeScript: '@types/node/fs.d.ts',
  JavaScript: 'hono/dist/hono-base.js',
  'minified JavaScript': 'assemblyscript/dist/asc.js',
  JSON: 'hono/package.json',
};

/** Text that people and tools really wrote, borrowed from installed dependencies. */
export function realTexts() {
  const read = (file) => readFileSync(new URL(`../../node_modules/${file}`, import.meta.url), 'utf8').slice(0, 60_000);
  return Object.fromEntries(Object.entries(FILES).map(([name, file]) => [name, read(file)]));
}
