// The loopback provider, with a model that writes a summary when it is asked for one.
import { startProvider } from './provider/server.ts';

export const asksForSummary = ({ text }) => text.includes('Write a summary of at most');
export const summaryNumber = (n) =>
  `Summary number ${n}. The user asked why invoices are rounded twice. The assistant has read one module after ` +
  'another, and each converts ledger entries to euros. Nothing has been changed, and the cause is still unknown.';

/** `onSummary(n)` may change the answer to the nth request for a summary, as an entry of the provider's script. */
export async function startSummaryProvider() {
  const provider = await startProvider();
  async function move(seen, response) {
    if (!asksForSummary(seen)) return undefined;
    const n = ++provider.asked;
    response.on('close', () => response.writableEnded || provider.hungUp++);
    return { text: summaryNumber(n), ...(await provider.onSummary(n)) };
  }
  provider.restart = () =>
    provider.reset({ asked: 0, hungUp: 0, onSummary: () => ({}), script: { shift: () => move } });
  provider.summaries = () => provider.seen.filter(asksForSummary);
  provider.replies = () => provider.seen.filter((seen) => !asksForSummary(seen));
  provider.restart();
  return provider;
}

/** An adapter's options that collect its summaries' reports, and a way to wait for what it does after a reply. */
export function background() {
  const [summaries, pending] = [[], []];
  return {
    summaries,
    options: { onSummary: (report) => summaries.push(report), waitUntil: (work) => pending.push(work) },
    async done() {
      while (pending.length) await pending.shift();
    },
  };
}
