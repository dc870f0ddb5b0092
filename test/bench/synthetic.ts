// Seeded, made-up agent conversations: file reads, searches and test runs over an invented code base.
import { seeded } from '../kernels/generators.ts';

const STEMS =
  `user cache token parse read write file path error value index queue request response config state item list
  event stream buffer node tree handle create update remove check load save client server route query result count name
  option format session message retry limit order price account report window source target`.split(/\s+/);

function writer(seed: number) {
  const random = seeded(seed);
  const stem = () => STEMS[random(1 + random(STEMS.length))];
  const name = () => `${stem()}${stem().replace(/./, (first) => first.toUpperCase())}`;
  const path = () => `src/${stem()}/${stem()}-${stem()}.ts`;
  const lines = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join('\n');
  const statement = () =>
    [
      () => `  const ${name()} = await ${name()}(${stem()}, { ${stem()}: ${random(500)} });`,
      () => `  if (!${name()}.${stem()}) throw new Error('${stem()} ${stem()} is missing');`,
      () => `  // The ${stem()} keeps its ${stem()} until the next ${stem()}.`,
      () => `export function ${name()}(${stem()}: string): void {`,
      () => '}',
    ][random(5)]();
  const outputs = [
    (size) => lines(size, (at) => `${String(at + 1).padStart(6)}\t${statement()}`),
    (size) => lines(size, () => `${path()}:${random(400)}:${statement()}`),
    (size) => lines(size, () => `\x1b[32m✓\x1b[39m ${path()} \x1b[2m(${random(30)} tests)\x1b[22m ${random(900)}ms`),
  ];
  return { random, name, path, output: (size) => outputs[random(3)](1 + random(size)) };
}

/** An Anthropic request of `calls` exchanges, whose results have up to `size` lines or come from `resultFor`. */
export function conversation(seed: number, calls: number, size = 100, resultFor?: (call: number) => string) {
  const { name, path, output } = writer(seed);
  const messages: unknown[] = [{ role: 'user', content: `Find out why ${name()} fails in ${path()}, and fix it.` }];
  for (let call = 0; call < calls; call++) {
    const id = `toolu_${call}`;
    const use = { type: 'tool_use', id, name: 'run', input: { command: `inspect ${path()}` } };
    const content = resultFor?.(call) ?? output(size);
    messages.push(
      { role: 'assistant', content: [{ type: 'text', text: `Next I will look at ${name()}.` }, use] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
    );
  }
  return { model: 'claude-sonnet-4-5', max_tokens: 1024, system: 'You are a coding agent.', messages };
}

const oneResult = (text) => conversation(1, 3, 10, (call) => (call === 1 ? text : 'ok'));
const nearEqual = writer(2).output;
const SHARED = nearEqual(20) + nearEqual(20);

/** Each makes its input at a tenth of the size and at full size. */
export const SCALES = {
  '2 million tokens': (tenths) => conversation(3, 190 * tenths),
  '20,000 messages': (tenths) => conversation(4, 1000 * tenths, 4),
  '200,000 equal characters': (tenths) => oneResult('a'.repeat(20_000 * tenths)),
  'One line of 5 MB': (tenths) => {
    const { output } = writer(5);
    let line = '';
    while (line.length < 500_000 * tenths) line += output(50).replaceAll('\n', ' ');
    return oneResult(line);
  },
  '5,000 near-equal results': (tenths) => conversation(6, 500 * tenths, 0, (call) => `${SHARED}\nrun ${call}`),
};
