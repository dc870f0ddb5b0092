import { demand, halves, sizeOf } from './refusal.ts';

export function ollama({ body }, { window }, _, { text = '', calls, isCutOff }) {
  let open = [];
  for (const { role, tool_name, tool_calls = [] } of [...body.messages, {}]) {
    demand(role === 'tool' ? open.shift() === tool_name : !open.length, 'each call needs its result, in order');
    if (role !== 'tool') open = tool_calls.map((call) => call.function.name);
  }
  demand(sizeOf(body) <= window, `prompt too long; exceeded max context length by ${sizeOf(body) - window} tokens`);
  const tool_calls = calls.length
    ? calls.map(({ name, input }) => ({ function: { name, arguments: input } }))
    : undefined;
  const end = { done: true, done_reason: isCutOff ? 'length' : 'stop', prompt_eval_count: sizeOf(body), eval_count: 9 };
  const chunk = (content, more) => ({
    model: body.model,
    message: { role: 'assistant', content, ...more },
    done: false,
  });
  const [early, late] = halves(text);
  return {
    reply: { ...chunk(text, { tool_calls }), ...end },
    events: [chunk(early), { ...chunk(late, { tool_calls }), ...end }],
    streams: body.stream !== false,
    type: 'application/x-ndjson',
    write: (event) => `${JSON.stringify(event)}\n`,
  };
}
