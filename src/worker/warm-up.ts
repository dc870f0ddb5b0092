import { clearCache } from '../fold/cache.ts';
import { compact } from '../index.ts';
import { JsonBody } from '../json/body.ts';
import { encodeWhole } from '../json/encode.ts';
import { jsonPieces } from '../json/stringify.ts';

const STEPS = 12;
const LINES = 20;

/**
 * Builds the counter's tables and takes a request through every stage once. A Worker does this at module scope, where the time
 * counts as start-up and not against the CPU limit of its first request.
 */
export function warmUpIsolate(): void {
  const steps = Array.from({ length: STEPS }, (_, step) => {
    const content = Array.from({ length: LINES }, (_, line) => `const value_${step}_${line} = read(${line});`).join(
      '\n',
    );
    return [
      {
        role: 'assistant',
        content: [{ type: 'tool_use', id: `${step}`, name: 'read', input: { path: `${step}.ts` } }],
      },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: `${step}`, content }] },
    ];
  });
  const request = JSON.stringify({ messages: [{ role: 'user', content: 'Read the files.' }, ...steps.flat()] });
  encodeWhole(jsonPieces(compact(JsonBody.of(request).parse(''), { budget: 2000 }).body));
  clearCache();
}
