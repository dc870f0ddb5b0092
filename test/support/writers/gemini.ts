import { base64, only, PICTURE, signature, write } from './shared.ts';

export function gemini({ role, blocks, extra }, { at, names }) {
  const picture = (data) => ({ inlineData: { mimeType: 'image/png', data } });
  const signed = only('thinking', blocks).some((block) => block.signed);
  const bearer = signed && (only('call', blocks)[0] ?? only('text', blocks).at(-1));
  const seal = (block) => block === bearer && { thoughtSignature: signature(at) };
  // Gemini's ids are optional, and a client that has none of its own leaves them out.
  const idOf = (id) => !id.startsWith('call_') && { id };
  const writers = {
    text: (block) => ({ text: block.text, ...seal(block) }),
    thinking: ({ text }) => (text ? { text, thought: true } : []),
    call: (block) => ({ functionCall: { ...idOf(block.id), name: block.name, args: block.input }, ...seal(block) }),
    image: ({ data }) => picture(data),
    document: ({ text }) => ({ inlineData: { mimeType: 'application/pdf', data: base64(text) } }),
    unknown: ({ payload }) => ({ hologram: payload }),
    search: ({ query }) => [{ executableCode: { code: query } }, { codeExecutionResult: { output: query } }],
  };
  const answers = only('result', blocks).map(({ id, output, error, image }) => ({
    functionResponse: {
      ...idOf(id),
      name: names.get(id) ?? 'unknown',
      response: typeof output === 'string' ? { [error ? 'error' : 'output']: output } : output,
      ...(image && { parts: [picture(PICTURE)] }),
    },
  }));
  return [
    { role: 'user', parts: answers },
    { role: role === 'assistant' ? 'model' : 'user', parts: write(writers, blocks), ...extra },
  ].filter(({ parts }) => parts.length);
}
