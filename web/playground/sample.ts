// An invented session: a coding agent moves a billing service from floating-point amounts to whole cents. It is
// generated, with what real sessions are full of: files read twice, coloured test output, searches and small edits.
import type { Json } from '../../src/formats/format.ts';

const MODULES = ['invoice', 'refund', 'discount', 'tax', 'payout', 'credit', 'subscription', 'statement', 'dunning'];
const VERBS = ['load', 'validate', 'price', 'split', 'merge', 'settle', 'void', 'export', 'audit', 'preview', 'retry'];
const FIELDS = ['subtotal', 'shipping', 'surcharge', 'deposit', 'balance', 'fee', 'rebate'];
const CURRENCIES = ['EUR', 'USD', 'GBP', 'CHF', 'SEK'];
const ASIDES = [
  'Good. One rule from here on: never edit anything under migrations/, those have already run in production.',
  'Finance says that halves round to even, as the bank does. Use that everywhere and go on.',
  'Go on. Keep the public API in decimal strings, because the mobile app parses them.',
];

const pick = (list: readonly string[], index: number): string => list[index % list.length];
const capital = (word: string): string => word[0].toUpperCase() + word.slice(1);
const colour = (code: number, text: string): string => `\u001b[${code}m${text}\u001b[0m`;
const floatSum = (field: string): string =>
  `  const total = lines.reduce((sum, line) => sum + line.${field} * line.quantity, 0);`;
const centSum = (field: string): string =>
  `  const total = sumCents(lines.map((line) => times(line.${field}, line.quantity)));`;

function sourceFile(name: string, round: number, isFixed: boolean): string {
  const type = capital(name);
  const functions = VERBS.flatMap((verb, index) => {
    const field = pick(FIELDS, round + index);
    return [
      `/** Runs the ${verb} step of a ${name}, and records its ${field} for the books. */`,
      `export async function ${verb}${type}(store: Store, id: ${type}Id): Promise<${type}> {`,
      `  const ${name} = await store.${name}s.get(id);`,
      `  if (!${name}) throw new NotFound('${name}', id, 'E${4100 + round * 20 + index}');`,
      `  const lines = ${name}.lines.filter((line) => line.${field} !== undefined);`,
      index !== 2
        ? `  const total = ${name}.totals.${field} ?? lines.length * ${index + round + 1};`
        : (isFixed ? centSum : floatSum)(field),
      `  await store.journal.append({ kind: '${name}.${verb}', id, ${field}: total });`,
      `  return { ...${name}, ${field}: total, revision: ${name}.revision + 1 };`,
      '}',
      '',
    ];
  });
  const lines = [
    "import { sumCents, times } from '../money.ts';",
    "import { NotFound, type Store } from '../store.ts';",
    '',
    ...functions,
  ];
  return lines.map((line, index) => `${String(index + 1).padStart(4)}\t${line}`).join('\n');
}

function testRun(name: string, round: number, isFixed: boolean): string {
  const passed = VERBS.flatMap((verb, i) =>
    CURRENCIES.slice(0, 3 + (round % 3)).map(
      (currency, j) =>
        ` ${colour(32, '✓')} ${verb}${capital(name)} in ${currency} ${colour(2, `${2 + ((i * 7 + j * 3 + (isFixed ? 5 : 0)) % 23)}ms`)}`,
    ),
  );
  const failure = [
    ` ${colour(31, 'FAIL')} test/${name}.test.ts > price${capital(name)} adds up three lines`,
    `AssertionError: expected ${59 + round}.96999999999999 to be ${59 + round}.97`,
    `    at price${capital(name)} (src/billing/${name}.ts:29:17)`,
  ];
  const summary = isFixed ? `Tests  ${passed.length + 1} passed` : `Tests  1 failed | ${passed.length} passed`;
  const warnings: string[] = Array(6).fill('warning: no exchange rate is cached, using the fixture');
  return [
    `RUN  test/${name}.test.ts`,
    ...warnings,
    ...passed.slice(0, 14),
    ...(isFixed ? [] : failure),
    ...passed.slice(14),
    '',
    summary,
  ].join('\n');
}

const MONEY_GUIDE = [
  '# Money',
  'Amounts are whole numbers of the smallest unit of their currency. Never multiply or add decimals.',
  ...CURRENCIES.flatMap((currency) =>
    FIELDS.map(
      (field, index) =>
        `- A ${field} in ${currency} is booked to account ${4000 + index * 10}, rounded once for each line.`,
    ),
  ),
].join('\n');

const tool = (name: string, description: string, ...parameters: string[]): Json => ({
  name,
  description,
  input_schema: {
    type: 'object',
    properties: Object.fromEntries(parameters.map((parameter) => [parameter, { type: 'string' }])),
    required: parameters,
  },
});

/** A Messages request. Each round, of about twelve messages, converts one module. */
export function sampleConversation(rounds = MODULES.length): Json & { messages: Json[] } {
  const task =
    'Some invoices are off by a cent (ticket BILL-2291). Move src/billing/ from floats to whole cents, one module at a time, and keep the tests green.';
  const messages: Json[] = [{ role: 'user', content: task }];
  const exchange = (text: string, name: string, input: Json, output: string, isError = false): void => {
    const id = `toolu_${String(messages.length).padStart(4, '0')}`;
    messages.push(
      {
        role: 'assistant',
        content: [
          { type: 'text', text },
          { type: 'tool_use', id, name, input },
        ],
      },
      {
        role: 'user',
        content: [{ type: 'tool_result', tool_use_id: id, content: output, ...(isError && { is_error: true }) }],
      },
    );
  };

  for (let round = 0; round < rounds; round++) {
    const name = pick(MODULES, round) + (round < MODULES.length ? '' : `V${Math.floor(round / MODULES.length) + 1}`);
    const path = `src/billing/${name}.ts`;
    const command = `npm test -- test/${name}.test.ts`;
    const field = pick(FIELDS, round + 2);
    if (round % 4 === 0)
      exchange('I will check the rules for money first.', 'read_file', { path: 'docs/money.md' }, MONEY_GUIDE);
    exchange(
      `Next is the ${name} module. Its tests should show the drift.`,
      'run',
      { command },
      testRun(name, round, false),
      true,
    );
    exchange(
      `The failure is in price${capital(name)}, so I will read that file.`,
      'read_file',
      { path },
      sourceFile(name, round, false),
    );
    exchange(
      `Line 29 adds up each ${field} as a float. It should add cents.`,
      'edit_file',
      { path, old: floatSum(field), new: centSum(field) },
      `Edited ${path}: 1 line changed.`,
    );
    exchange(
      'Let me make sure that no other float arithmetic is left.',
      'read_file',
      { path },
      sourceFile(name, round, true),
    );
    exchange('That was the only place. Now the tests again.', 'run', { command }, testRun(name, round, true));
    if (round % 3 === 1 && round < rounds - 1) {
      messages.push(
        {
          role: 'assistant',
          content: `The ${name} module now works in whole cents and its tests pass. Shall I go on?`,
        },
        { role: 'user', content: pick(ASIDES, Math.floor(round / 3)) },
      );
    }
  }

  return {
    model: 'claude-sonnet-4-5',
    max_tokens: 4096,
    system:
      'You are a coding agent in a TypeScript repository. Read before you edit, and run the tests after each change.',
    tools: [
      tool('read_file', 'Returns a file with line numbers.', 'path'),
      tool('edit_file', 'Replaces one exact piece of a file.', 'path', 'old', 'new'),
      tool('run', 'Runs a shell command and returns its output.', 'command'),
    ],
    messages,
  };
}
