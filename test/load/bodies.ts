// Large request bodies, each the same on every run.
import { createCipheriv } from 'node:crypto';
import { seeded } from '../kernels/generators.ts';

export const MIB = 2 ** 20;

/** Base64 that begins as a PNG of 1280 by 800 does, and that compresses as badly as one. */
function screenshot(number, length) {
  const head = Buffer.from('89504e470d0a1a0a0000000d4948445200000500000003200806000000', 'hex');
  const noise = createCipheriv('aes-128-ctr', Buffer.alloc(16, number), Buffer.alloc(16));
  return Buffer.concat([head, noise.update(Buffer.alloc(Math.floor(length * 0.75) - head.length))]).toString('base64');
}

const SCREENSHOT_STEPS = {
  '/openai/v1/responses': {
    request: (steps) => ({ model: 'gpt-5', input: [{ role: 'user', content: 'Fill in the form.' }, ...steps] }),
    step: (id, data) => [
      { type: 'function_call', call_id: id, name: 'view_image', arguments: '{}' },
      {
        type: 'function_call_output',
        call_id: id,
        output: [{ type: 'input_image', image_url: `data:image/png;base64,${data}` }],
      },
    ],
  },
  '/anthropic/v1/messages': {
    request: (steps) => anthropicRequest('Fill in the form.', steps),
    step: (id, data) => exchange(id, [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data } }]),
  },
};

const anthropicRequest = (task, steps) => ({
  model: 'claude-sonnet-4-5',
  messages: [{ role: 'user', content: task }, ...steps],
});

const exchange = (id, content) => [
  { role: 'assistant', content: [{ type: 'tool_use', id, name: 'read', input: { path: `${id}.log` } }] },
  { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
];

/** An agent's history of this many bytes of screenshots, and its latest screenshot. */
export function screenshotHistory(path, bytes, count, first = 0) {
  const { request, step } = SCREENSHOT_STEPS[path];
  const images = Array.from({ length: count }, (_, at) => screenshot(first + at, bytes / count));
  const body = Buffer.from(JSON.stringify(request(images.flatMap((data, at) => step(`call_${at}`, data)))));
  return { body, latest: images.at(-1) };
}

/** An agent's history of just under this many bytes of logs, in which `word` is on every line. */
export function textHistory(bytes, word, seed = 1) {
  const random = seeded(seed);
  const line = () => `${word} worker ${random(1000)} took job ${random(2 ** 30).toString(36)} in ${random(900)} ms`;
  const steps = [];
  for (let size = 0; size < bytes - 2 ** 14; ) {
    const added = exchange(`t${steps.length}`, Array.from({ length: 100 }, line).join('\n'));
    steps.push(...added);
    size += Buffer.byteLength(JSON.stringify(added));
  }
  return Buffer.from(JSON.stringify(anthropicRequest(`Audit every log of run ${seed}.`, steps)));
}
