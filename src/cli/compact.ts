import { compact, type Report } from '../index.ts';
import { writeJsonLine } from '../input/write.ts';
import { plural, share, whole } from '../replay/wording.ts';
import { type Command, EXIT } from './command.ts';
import { COMPACT_FLAGS } from './flags.ts';
import { eachConversation, print, table, tell } from './io.ts';

function summarise(name: string, report: Report): string {
  const { tokensBefore, tokensAfter, edits, floor } = report;
  const passes = new Map<string, { count: number; saved: number }>();
  for (const { pass, tokensSaved } of edits) {
    const { count = 0, saved = 0 } = passes.get(pass) ?? {};
    passes.set(pass, { count: count + 1, saved: saved + tokensSaved });
  }
  const rows = [...passes]
    .sort(([, a], [, b]) => b.saved - a.saved)
    .map(([pass, { count, saved }]) => [
      `  ${pass}`,
      plural(count, 'edit'),
      `${saved < 0 ? '+' : '-'}${whole(Math.abs(saved))}`,
    ]);
  const tokens = `${whole(tokensBefore)} → ${whole(tokensAfter)} ${report.exact ? 'tokens' : 'estimated tokens'}`;
  return [
    `${name}: ${tokens} (${share(tokensAfter, tokensBefore)}), ${report.format}, ${plural(report.cuts.length, 'cut')}`,
    rows.length > 0 ? table(rows) : '  nothing was changed',
    ...(floor ? [`It does not fit: ${floor.message}.`] : []),
  ].join('\n');
}

export const compactCommand: Command = {
  usage: 'compact [FILE…] --budget N',
  summary: 'Write the compacted request to standard output, and a report to standard error.',
  flags: { ...COMPACT_FLAGS, json: { help: 'Write { body, report } to standard output, and no other report.' } },
  async run(invocation) {
    let allFit = true;
    const exit = await eachConversation(invocation, ({ name, request }) => {
      const { body, report } = compact(request, invocation.options);
      allFit &&= report.fits;
      if (invocation.values.json) {
        print(writeJsonLine({ body, report }));
      } else {
        print(writeJsonLine(body));
        tell(summarise(name, report));
      }
    });
    return exit || (allFit ? EXIT.ok : EXIT.overBudget);
  },
};
