// The kernel suite. It uses no test runner and no Node API, so that Node, workerd and a browser all run the same checks.
import fc from 'fast-check';
import { kernelsFor } from '../../src/kernels/engines.ts';
import { activeEngine, dedupLines, hash, jaccard, minhash, sharedRuns } from '../../src/kernels/index.ts';
import { TextHandle } from '../../src/kernels/text-handle.ts';
import { o200k } from '../../src/tokens/o200k.ts';
import { seeded, sourceText, terminalText, trickyText } from './generators.ts';

/** Each `run` throws if its promise is broken. */
export const checks: { name: string; run: () => void }[] = [];
const check = (name: string, run: () => void) => checks.push({ name, run });

const show = (value) => JSON.stringify(value, (_key, item) => (typeof item === 'bigint' ? `${item}n` : item));
function same(actual, expected) {
  if (show(actual) !== show(expected)) throw new Error(`expected ${show(expected)} but got ${show(actual)}`);
}
function below(actual, limit) {
  if (!(actual < limit)) throw new Error(`expected ${actual} to be below ${limit}`);
}
const forAll = (arbitrary, run, numRuns = 1000) =>
  fc.assert(
    fc.property(arbitrary, (value) => void run(value)),
    { seed: 7, numRuns },
  );

const LINE = 'retrying connection to the database';
const repeated = (times) => `[previous line repeated ${times} more times]`;

/** Draws two texts from distinct units, and compares the estimate with the exact share of shingles. */
function checkMinhashError(options, unit, separator) {
  const random = seeded(3);
  const shingles = (units) => new Set(units.slice(2).map((_, at) => units.slice(at, at + 3).join(' ')));
  const errors = Array.from({ length: 200 }, (_, trial) => {
    const first = Array.from({ length: 30 + random(400) }, () => unit(random(5000)));
    const second = first.map((word, at) => (at % (4 + (trial % 25)) === 3 ? unit(5000 + random(5000)) : word));
    const [a, b] = [shingles(first), shingles(second)];
    const common = [...a].filter((shingle) => b.has(shingle)).length;
    const exact = common / (a.size + b.size - common);
    const estimate = jaccard(
      minhash(first.join(separator), options),
      minhash(second.join(separator), options),
      options,
    );
    return (estimate - exact) / Math.sqrt((exact * (1 - exact)) / 128);
  });
  // In standard errors, theory gives a mean of 0 and a root mean square of 1.
  below(Math.abs(errors.reduce((sum, error) => sum + error) / errors.length), 0.22);
  below(Math.sqrt(errors.reduce((sum, error) => sum + error ** 2, 0) / errors.length), 1.15);
  below(Math.max(...errors.map(Math.abs)), 4);
}

/** The same greedy choice by brute force. */
function slowRuns(texts, minLines) {
  const runs = [];
  const matchAt = (text, line) => {
    for (let laterText = texts.length - 1; laterText > text; laterText--) {
      for (let laterLine = 0; laterLine < texts[laterText].length; laterLine++) {
        const rest = texts[text].slice(line);
        const differs = rest.findIndex((value, at) => value !== texts[laterText][laterLine + at]);
        const length = differs < 0 ? rest.length : differs;
        if (rest.slice(0, length).filter(Boolean).length >= minLines)
          return { text, line, length, laterText, laterLine };
      }
    }
  };
  texts.forEach((lines, text) => {
    for (let line = 0; line < lines.length; ) {
      const run = lines[line] ? matchAt(text, line) : undefined;
      if (run) runs.push(run);
      line += run?.length ?? 1;
    }
  });
  return runs;
}

for (const engine of ['wasm', 'js'] as const) {
  const options = { engine };
  const cleaned = (text, more = {}) => dedupLines(text, { engine, ...more }).text;

  check(`${engine}: is the engine that runs`, () => same(activeEngine(options), engine));

  check(`${engine}: hash gives XXH64's published values`, () => {
    same(hash('', options), 0xef46db3751d8e999n);
    same(hash('abc', options), 0x44bc2cf5ad770999n);
    same(hash('Nobody inspects the spammish repetition', options), 0xfbcea83c8a378bf1n);
  });

  check(`${engine}: counts plain text, special tokens and lone surrogates`, () => {
    same(o200k.count('', engine), 0);
    same(o200k.count('Hello, world!', engine), 4);
    same(o200k.count('<|endoftext|>', engine), 7);
    same(o200k.count('a\ud83d b', engine), o200k.count('a\ufffd b', engine));
    same(o200k.count('a'.repeat(200_000), engine), 25_000);
  });

  check(`${engine}: MinHash stays within its theoretical error on words`, () =>
    checkMinhashError(options, (number) => `word${number}`, ' '),
  );
  check(`${engine}: MinHash stays within its theoretical error on Chinese`, () =>
    checkMinhashError(options, (number) => String.fromCharCode(0x4e00 + number), ''),
  );
  check(`${engine}: texts too short for a shingle match only when equal`, () => {
    const texts = ['', '---', '+++', 'yes', 'no', 'yes sir', '好'];
    for (const a of texts) {
      for (const b of texts) same(jaccard(minhash(a, options), minhash(b, options), options), Number(a === b));
    }
  });

  check(`${engine}: strips colours, titles, links and character sets`, () => {
    const text = '\x1b]0;title\x07\x1b[1;31mFAIL\x1b(B\x1b[m \x1b]8;;file:///a\x1b\\a.ts\x1b]8;;\x1b\\\r\n';
    same(dedupLines(text, options), { text: 'FAIL a.ts\r\n', escapes: 6, overwritten: 0, folded: 0 });
  });
  check(`${engine}: drops a progress line only when later text hides all of it`, () => {
    same(dedupLines('10%\r55%\r100%\n', options), { text: '100%\n', escapes: 0, overwritten: 2, folded: 0 });
    same(cleaned('downloading\r\x1b[Kdone\n'), 'done\n');
    same(cleaned('wait      \rdone'), 'done');
    for (const kept of ['error: disk full\rok\n', '100%\r', '100%\r\r\n', '日本語\rabcd', 'a\r\nb\r\n']) {
      same(cleaned(kept), kept);
    }
  });
  check(`${engine}: leaves a line with a broken escape sequence whole`, () => {
    same(cleaned('\x1b]0;never ends \x1b[1m\n\x1b[1mnext'), '\x1b]0;never ends \x1b[1m\nnext');
  });
  check(`${engine}: folds three or more equal lines, and keeps their line ends`, () => {
    same(dedupLines(`${LINE}\n`.repeat(12), options).folded, 11);
    same(cleaned(`${`${LINE}\n`.repeat(12)}end`), `${LINE}\n${repeated(11)}\nend`);
    same(cleaned(`${LINE}\r\n`.repeat(3)), `${LINE}\r\n${repeated(2)}\r\n`);
    same(cleaned(`${LINE}\n${LINE}\n${LINE}`), `${LINE}\n${repeated(2)}`);
    for (const kept of [`${LINE} ${LINE}\n`.repeat(2), '}\n'.repeat(5), '    \n'.repeat(50)]) same(cleaned(kept), kept);
  });
  check(`${engine}: strips and folds separately`, () => {
    const text = `\x1b[2m${LINE}\n`.repeat(3);
    same(cleaned(text, { fold: false }), `${LINE}\n`.repeat(3));
    same(cleaned(text, { strip: false }), `\x1b[2m${LINE}\n${repeated(2)}\n`);
  });
  check(`${engine}: keeps a byte-order mark and lone surrogates`, () => {
    same(cleaned('\ufeff10%\r\x1b[1m20%'), '\ufeff20%');
    same(cleaned('\x1b[1m\ud83d!'), '\ud83d!');
    const different = `\ud800${LINE}\n\ud801${LINE}\n\ud802${LINE}\n`;
    same(cleaned(different), different);
  });
  check(`${engine}: deduplicating twice equals deduplicating once`, () =>
    forAll(terminalText, (text) => same(cleaned(cleaned(text)), cleaned(text))),
  );
  check(`${engine}: a fold can be undone exactly`, () =>
    forAll(terminalText, (input) => {
      const text = input.replaceAll('[previous', '[earlier');
      const unfold = (_all, line, ending, times) => line + (ending + line).repeat(Number(times));
      const markers = /(?<![^\n])([^\n]*?)(\r?\n)\[previous line repeated (\d+) more times\]/g;
      same(cleaned(text, { strip: false }).replace(markers, unfold), text);
    }),
  );

  check(`${engine}: scans a line's content, whatever its number and indentation`, () => {
    const text = '  9→\t😀 go \r\n10:😀 go\n  \n12:30 go';
    const { lines, lineSpans } = kernelsFor(engine).scan(text);
    same([lines[0] === lines[1], lines[2], lines[3] === lines[0]], [true, 0, false]);
    same(
      [...lines.keys()].map((line) => text.slice(lineSpans[2 * line], lineSpans[2 * line + 1])),
      ['\t😀 go', '😀 go', '  ', '12:30 go'],
    );
  });
  check(`${engine}: scans words without case, CJK in pairs, and specific names in order`, () => {
    const { scan } = kernelsFor(engine);
    const counts = (text) => [...scan(text).words.filter((_, at) => at % 2)];
    same(counts('100|Cache, cache_key of CACHE'), [3, 1]);
    same(counts('日本語と日本'), [2, 1, 1, 1]);
    const text = 'é Plain src/app.ts. getUser --dry-run a...b1234 getUser v2 x_y_z';
    const { names } = scan(text);
    const found = Array.from({ length: names.length / 3 }, (_, at) => text.slice(names[3 * at + 1], names[3 * at + 2]));
    same(found, ['app.ts', 'getUser', 'dry-run', 'b1234', 'x_y_z']);
  });

  check(`${engine}: scores by BM25 exactly as its formula does`, () => {
    // Multiples of 64 meet in the slots of a small table.
    const word = fc.tuple(
      fc.oneof(fc.integer({ min: 1, max: 12 }), fc.constantFrom(64, 128, 192)),
      fc.integer({ min: 1, max: 9 }),
    );
    const text = fc.uniqueArray(word, { selector: ([wordHash]) => wordHash });
    forAll(fc.tuple(fc.array(text, { maxLength: 3 }), fc.array(text)), ([goal, texts]) => {
      const holds = (wanted) => (words) => words.some(([wordHash]) => wordHash === wanted);
      const dampings = texts.map((_, at) => 0.3 + at / 7);
      const rarities = [...texts, []].map((_, holders) => 1 / (holders + 0.1));
      const expected = texts.map((words, at) =>
        words
          .filter(([wordHash]) => goal.some(holds(wordHash)))
          .map(([wordHash, count]) => (rarities[texts.filter(holds(wordHash)).length] * count) / (count + dampings[at]))
          .reduce((sum, score) => sum + score, 0),
      );
      const packed = (lists) => lists.map((words) => Int32Array.from(words.flat()));
      same(kernelsFor(engine).bm25({ goal: packed(goal), texts: packed(texts), dampings, rarities }), expected);
    });
  });
  check(`${engine}: scores by BM25 while memory grows`, () => {
    const words = Int32Array.from({ length: 600_000 }, (_, at) => (at % 2 ? 1 : at / 2 + 1));
    const texts = [words.subarray(0, 4), words, words];
    const scores = kernelsFor(engine).bm25({ goal: [words], texts, dampings: [1, 1, 3], rarities: [0, 0, 2, 4] });
    same(scores, [4, 300_002, 150_001]);
  });

  check(`${engine}: finds the runs that a later text repeats, in the latest one`, () => {
    const texts = ['x\na\nb\n\nc\ny\n', 'a\nb\n\nc\n', 'z\r\nz\r\na\r\nb\r\n\r\nc'];
    same(sharedRuns(texts, options), [
      { text: 0, line: 1, length: 4, laterText: 2, laterLine: 2 },
      { text: 1, line: 0, length: 4, laterText: 2, laterLine: 2 },
    ]);
    same(sharedRuns(texts, { engine, minLines: 4 }), []);
  });
  check(`${engine}: finds the same runs as a brute-force search`, () => {
    const texts = fc.array(fc.array(fc.integer({ min: 0, max: 3 }), { maxLength: 20 }), { maxLength: 5 });
    forAll(fc.tuple(texts, fc.integer({ min: 1, max: 5 })), ([lines, minLines]) => {
      const hashes = lines.map((values) => Int32Array.from(values));
      same(kernelsFor(engine).sharedRuns(hashes, minLines), slowRuns(lines, minLines));
    });
  });
  check(`${engine}: matches each of 5,000 near-equal texts with the last`, () => {
    const texts = Array.from({ length: 5000 }, (_, text) => Int32Array.of(100 + text, 1, 2, 3, 4, 5));
    const runs = kernelsFor(engine).sharedRuns(texts, 3);
    same([runs.length, runs.every((run) => run.laterText === 4999 && run.length === 5)], [4999, true]);
  });
}

const everything = (text, engine) => ({
  count: o200k.count(text, engine),
  hash: hash(text, { engine }),
  minhash: minhash(text, { engine }).join(),
  scan: Object.values(kernelsFor(engine).scan(text)).map((values) => values.join()),
  deduped: dedupLines(text, { engine }),
  foldedOnly: dedupLines(text, { engine, strip: false }),
});
const agree = (text) => same(everything(text, 'wasm'), everything(text, 'js'));

check('the engines agree on any text', () => forAll(trickyText, agree));
check('the engines agree on numbered source code', () => forAll(sourceText, agree));
check('the engines agree on a text with 60,000 distinct words and names', () =>
  agree(Array.from({ length: 60_000 }, (_, number) => `v${number}`).join(' ')),
);
check('the engines agree on terminal output', () => forAll(terminalText, agree));
check('the engines agree on words and runs longer than a block', () => {
  for (const unit of ['a', 'é', '中', '😀', ' ', '\n', '-', '7', 'ab ']) {
    for (const times of [21, 31, 32, 63, 64, 65, 128, 1030, 3100]) agree(`x y ${unit.repeat(times)}中 z`);
  }
});
check('the engines agree while memory grows, and afterwards', () => {
  agree(`${'\x1b[1m日本語のテキスト and some words\n'.repeat(60_000)}end`);
  agree('short again');
});

const encode = (text) => new TextEncoder().encode(text);
const decode = (bytes) => new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
function outcome(run) {
  try {
    run();
    return 'taken';
  } catch {
    return 'refused';
  }
}

for (const engine of ['wasm', 'js']) {
  check(`${engine}: UTF-8 gives what its string gives`, () =>
    forAll(
      fc.oneof(trickyText, terminalText),
      (input) => {
        // A view into a larger buffer, as a Node Buffer is.
        const [text, bytes] = [input.toWellFormed(), encode(`x${input}`).subarray(1)];
        const deduped = dedupLines(bytes, { engine });
        same({ ...deduped, text: decode(deduped.text) }, dedupLines(text));
        same([hash(bytes, { engine }), minhash(bytes, { engine })], [hash(text), minhash(text)]);
        same(sharedRuns([bytes, text], { engine }), sharedRuns([text, text]));
      },
      300,
    ),
  );
  check(`${engine}: refuses the bytes that TextDecoder refuses`, () => {
    const edges = [0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xe1, 0xed, 0xf0, 0xf4, 0xf5, 0xff];
    for (let choice = 0; choice < 16 ** 3 * 2; choice++) {
      const sequence = [choice & 15, (choice >> 4) & 15, (choice >> 8) & 15].map((at) => edges[at]);
      const bytes = Uint8Array.of(...Array(choice % 37).fill(0x61), ...sequence, ...(choice >> 12 ? [0x80] : []));
      same(
        outcome(() => dedupLines(bytes, { engine })),
        outcome(() => decode(bytes)),
      );
    }
    same(
      outcome(() => minhash(Uint8Array.of(0xe9), { engine })),
      'refused',
    );
  });
}

check('a handle gives what its string gives, also after other texts have pushed it out', () => {
  const { hash, minhash, scan } = kernelsFor('wasm');
  const measure = (text) => [o200k.count(text), hash(text), minhash(text).join(), Object.values(scan(text)).join(' ')];
  forAll(
    fc.array(fc.oneof(trickyText, sourceText), { minLength: 2, maxLength: 5 }),
    (texts) => {
      const handles = texts.map((text) => new TextHandle(text));
      for (const handle of handles) hash(handle);
      same(handles.map(measure), texts.map(measure));
      for (let filler = 0; filler < 3; filler++) hash(new TextHandle('中'.repeat(250_000)));
      same(handles.toReversed().map(measure), texts.toReversed().map(measure));
    },
    100,
  );
});
