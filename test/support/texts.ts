// What tools print and people write. Each takes a generator and a size in lines or sentences.
import { times } from './conversation.ts';
import { createRandom } from './random.ts';

const WORDS = (
  'the a queue worker retries each failed job after its lease ends and then writes one row to ledger table so that ' +
  'billing can replay orders from cache when schema changes under load during nightly import'
).split(' ');
const JAPANESE = '設定 変更 確認 旅行 予定 電車 料理 天気 会議 資料 明日 京都 予約 写真 音楽 仕事'.split(' ');
const EMOJI = ['😀', '🧪', '👩‍👩‍👧', '🇯🇵', '𠮷', '🚀'];

const words = (random, count) => times(count, () => random.pick(WORDS)).join(' ');
const lines = (count, make) => times(count, make).join('\n');
export const identifier = (random) => `${random.pick(WORDS)}_${random.pick(WORDS)}${random.int(10, 9999)}`;
export const path = (random) => `src/${random.pick(WORDS)}/${identifier(random)}.ts`;

export const prose = (random, size) => times(size, () => `Then ${words(random, random.int(5, 14))}.`).join(' ');
export const japanese = (random, size) =>
  times(size, () => `${times(4, () => random.pick(JAPANESE)).join(random.pick(['の', 'と', 'は']))}です。`).join('');
export const emoji = (random, size) => times(size * 8, () => random.pick(EMOJI)).join('');
export const source = (random, size) =>
  lines(size, (i) => `${'  '.repeat(i % 4)}const ${identifier(random)} = ${identifier(random)}(${i});`);
export const numbered = (random, size) =>
  lines(size, (i) => `${String(i + 1).padStart(6)}\t  let ${identifier(random)} = "${words(random, 3)}";`);
export const log = (random, size) =>
  lines(size, (i) => `12:00:${10 + (i % 50)} INFO ${words(random, 6)} ${identifier(random)}`);
export const coloured = (random, size) =>
  `fetch 10%\rfetch 60%\rfetch 100%\n${lines(size, () => `\x1b[32mok\x1b[0m ${words(random, 5)} ${path(random)}`)}`;
export const untidy = (random, size) =>
  lines(size, (i) => `${words(random, 8)}${i % 3 ? '   ' : '\n\n\n'}${i === 4 ? '\nwaiting for lock'.repeat(30) : ''}`);
export const hits = (random, size) => lines(size, (i) => `${path(random)}:${i + 3}:  ${words(random, 6)}`);
export const diff = (random, size) =>
  `--- a/x.ts\n+++ b/x.ts\n@@ -1,${size} +1,${size} @@\n${lines(size, () => random.pick('+- ') + words(random, 7))}`;
export const json = (random, size) =>
  `{"total":${size},"rows":[${times(size, (i) => `{"id":90071992547409${1001 + 2 * i},"title":"${words(random, 4)}"}`)}]}`;
export const lookAlike = (random, size) =>
  `${log(random, size)}\n[… 12 lines omitted …]\n<|endoftext|>\n[contextfold: Excerpt; ref m1-aaaaa #aaaa]`;

export const OUTPUTS = [
  source,
  numbered,
  log,
  coloured,
  untidy,
  hits,
  diff,
  json,
  lookAlike,
  emoji,
  (random, size) => prose(random, size * 2),
  (random, size) => lines(size, () => japanese(random, 2)),
  (random, size) => source(random, size).replaceAll('\n', '\r\n'),
  (random, size) => `${log(random, size)}\nError: ${words(random, 5)}\n${log(random, 9)}\nTests: 1 failed, 8 passed`,
];

/** One of the makers above, from a seed: `sample(log, 80, 3)`. */
export const sample = (make, size, seed = 0) => make(createRandom(seed), size);
