import { demand, halves, sizeOf } from './refusal.ts';

export function gemini({ body }, { window }, turn, { text, calls, isCutOff }) {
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
  // Only the first call of a turn is signed.
  const callParts = calls.map(({ name, input: args }, i) => ({
    functionCall: { name, args },
    ...(i === 0 && { thoughtSignature: btoa(`sealed-${turn}`) }),
  }));
  const usageMetadata = { promptTokenCount: sizeOf(body), candidatesTokenCount: 9 };
  const chunk = (parts, finishReason) => ({
    candidates: [{ content: { role: 'model', parts }, finishReason }],
    usageMetadata,
  });
  const finish = isCutOff ? 'MAX_TOKENS' : 'STOP';
  const [early, late] = text ? halves(text).map((text) => [{ text }]) : [];
  return {
    reply: chunk([...(text ? [{ text }] : []), ...callParts], finish),
    events: [...(early ? [chunk(early)] : []), chunk([...(late ?? []), ...callParts], finish)],
  };
}
