// One measurement in a fresh process. Plain JavaScript, so that no loader adds to its time or memory.
import { readFileSync } from 'node:fs';

const SAMPLE = 'The first count, which builds whatever tables it needs.';
const FIRST_COUNTS = {
  contextfold: async () => (await import('contextfold')).countTokens(SAMPLE),
  'contextfold, JS engine': async () => (await import('contextfold')).countTokens(SAMPLE, { engine: 'js' }),
  'contextfold/lite': async () => (await import('contextfold/lite')).countTokens(SAMPLE),
  'gpt-tokenizer': async () => (await import('gpt-tokenizer/encoding/o200k_base')).countTokens(SAMPLE),
  tiktoken: async () => (await import('tiktoken')).get_encoding('o200k_base').encode_ordinary(SAMPLE),
};

const [task, subject, budget] = process.argv.slice(2);
const baseline = process.memoryUsage.rss();
let work = FIRST_COUNTS[subject];
if (task === 'compact') {
  const { compact, countTokens } = await import('contextfold');
  countTokens(SAMPLE);
  const body = JSON.parse(readFileSync(subject, 'utf8'));
  work = () => compact(body, { budget: Number(budget) });
}
const start = performance.now();
await work();
const ms = performance.now() - start;
// The peak that `resourceUsage` reports on Linux starts from the parent's, so the kernel's own figure is read there.
const peak =
  process.platform === 'linux'
    ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1])
    : process.resourceUsage().maxRSS;
console.log(JSON.stringify({ ms, mb: (peak * 1024 - baseline) / 1e6 }));
