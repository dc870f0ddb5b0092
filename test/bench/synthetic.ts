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
  const words = (count) => Array.from({ length: count }, () => (random(9) ? stem() : name())).join(' ');
  return { random, name, path, words, output: (size) => outputs[random(3)](1 + random(size)) };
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

/** A chat of `count` messages and a last one of the person's. */
export function chat(seed: number, count: number) {
  const { words, random } = writer(seed);
  const messages = Array.from({ length: count + 1 }, (_, at) => ({
    role: at % 2 ? 'assistant' : 'user',
    content: `I think that the ${words(10)}. ${random(3) ? `My ${words(6)}.` : `What about the ${words(6)}?`}`,
  }));
  return { model: 'gpt-5', messages };
}

const oneResult = (text) => conversation(1, 3, 10, (call) => (call === 1 ? text : 'ok'));
const nearEqual = writer(2).output;
const SHARED = nearEqual(20) + nearEqual(20);
const linesOf = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join('\n');

/** A chat in which the person's third message, or the reply to it, has this content. */
function chatWith(content, role = 'user') {
  const request = chat(7, 8);
  return { ...request, messages: request.messages.with(role === 'user' ? 4 : 5, { role, content }) };
}

function manyParts(tenths) {
  const { words } = writer(8);
  return Array.from({ length: 6000 * tenths }, () => ({ type: 'text', text: words(4) }));
}

/** Each has a budget, and makes its input at a tenth of the size and at full size. */
export const SCALES = {
  'An agent with 2 million tokens': [32_000, (tenths) => conversation(3, 190 * tenths)],
  'An agent with 20,000 messages': [32_000, (tenths) => conversation(4, 1000 * tenths, 4)],
  '5,000 near-equal results': [
    32_000,
    (tenths) => conversation(6, 500 * tenths, 0, (call) => `${SHARED}\nrun ${call}`),
  ],
  'A result of 200,000 equal characters': [2000, (tenths) => oneResult('a'.repeat(20_000 * tenths))],
  'A result of 5 MB in one line': [
    32_000,
    (tenths) => {
      const { output } = writer(5);
      let line = '';
      while (line.length < 500_000 * tenths) line += output(50).replaceAll('\n', ' ');
      return oneResult(line);
    },
  ],
  'A result of 10 MB in 400,000 lines': [
    32_000,
    (tenths) => oneResult(linesOf(40_000 * tenths, (at) => `${String(at + 1).padStart(6)}\tlet v${at} = 10;`)),
  ],
  'A paste of 400,000 lines': [32_000, (tenths) => chatWith(linesOf(40_000 * tenths, (at) => 100_000 + at))],
  'A message of 60,000 parts': [32_000, (tenths) => chatWith(manyParts(tenths))],
  'A reply of 60,000 parts': [32_000, (tenths) => chatWith(manyParts(tenths), 'assistant')],
  'A chat of 20,000 messages': [2000, (tenths) => chat(9, 2000 * tenths)],
  'The same, with system text over the budget': [
    2000,
    (tenths) => {
      const { model, messages } = chat(9, 2000 * tenths);
      return { model, messages: [{ role: 'system', content: writer(1).words(3000) }, ...messages] };
    },
  ],
};
