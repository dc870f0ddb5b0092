// What a new process pays before it is up to speed.
import { bestOf, figure, inChild, progress, type Run, table, times, withFile } from '../measure.ts';
import { conversation } from '../synthetic.ts';

const PACKAGES = ['contextfold', 'contextfold, JS engine', 'contextfold/lite', 'gpt-tokenizer', 'tiktoken'];
const FIRST_REQUESTS = { '12,000': [10, 4000], '100,000': [85, 32_000] };

export async function start({ rounds }: Run): Promise<string> {
  progress('A new process');
  const loads = await bestOf(
    rounds,
    Object.fromEntries(PACKAGES.map((name) => [name, () => inChild([], 'load', name)])),
  );
  const row = (name, { ms, mb }) => [name, figure(ms), times(ms / loads['gpt-tokenizer'].ms), figure(mb)];
  const rows = PACKAGES.map((name) => row(`Import and first count: ${name}`, loads[name]));
  for (const [tokens, [calls, budget]] of Object.entries(FIRST_REQUESTS)) {
    const { first } = await withFile(conversation(1, calls), (path) =>
      bestOf(rounds, { first: () => inChild([], 'compact', path, String(budget)) }),
    );
    rows.push(row(`Then the first \`compact\`, of about ${tokens} tokens`, first));
  }
  return table(['In a new Node process', 'ms', "÷ gpt-tokenizer's start", 'Peak MB'], rows);
}
