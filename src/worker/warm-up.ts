import { clearCache } from '../fold/cache.ts';
import { compact } from '../index.ts';

const STEPS = 12;
const LINES = 20;

/**
 * Builds the counter's tables and runs every stage of a cut once. A Worker does this at module scope, where the time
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
  compact([{ role: 'user', content: 'Read the files.' }, ...steps.flat()], { budget: 2000 });
  clearCache();
}
