import { demand, sizeOf } from './refusal.ts';

export function gemini({ body }, { window }, turn) {
  const namesIn = (content, field) => content?.parts.flatMap((part) => part[field]?.name ?? []) ?? [];
  for (const [i, content] of [...body.contents, undefined].entries()) {
    const before = body.contents[i - 1];
    const isAnswered = String(namesIn(content, 'functionResponse')) === String(namesIn(before, 'functionCall'));
    demand(isAnswered, 'function responses must match the function calls of the turn before');
    const call = content?.parts.find((part) => part.functionCall);
    demand(!call || before?.role === 'user', 'a function call turn must follow a user or function response turn');
    demand(!call || call.thoughtSignature, 'Function call is missing a thought_signature');
  }
  demand(
    sizeOf(body) <= window,
    `The input token count (${sizeOf(body)}) exceeds the maximum number of tokens allowed (${window}).`,
  );
  const functionCall = { name: 'read_file', args: { path: `src/module-${turn}.ts` } };
  const content = { role: 'model', parts: [{ functionCall, thoughtSignature: btoa(`sealed-${turn}`) }] };
  const reply = { candidates: [{ content, finishReason: 'STOP' }] };
  return { reply, events: [reply] };
}
