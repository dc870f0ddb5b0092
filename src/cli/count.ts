import { countRequest } from '../index.ts';
import { breakdownRows, plural, share, whole } from '../replay/wording.ts';
import type { Command } from './command.ts';
import { COUNT_FLAGS } from './flags.ts';
import { eachConversation, print, table } from './io.ts';

export const countCommand: Command = {
  usage: 'count [FILE…]',
  summary: "Show where a request's tokens go.",
  flags: { ...COUNT_FLAGS, json: { help: 'Write one line of JSON for each conversation.' } },
  run: (invocation) =>
    eachConversation(invocation, ({ name, request }) => {
      const count = countRequest(request, invocation.options);
      if (invocation.values.json) {
        print(JSON.stringify({ name, ...count }));
        return;
      }
      const rows = breakdownRows(count.breakdown).map(([label, tokens]) => [
        `  ${label}`,
        whole(tokens),
        share(tokens, count.total),
      ]);
      print(`${name}: ${plural(count.messages, 'message')}, ${count.format}`);
      print(table([...rows, [count.exact ? '  Total' : '  Total, estimated', whole(count.total), '']]));
    }),
};
