import { asText, dataUrl, only, signature } from './shared.ts';

/** UI messages for a whole conversation, since all the steps up to the user's next words are one message. */
export function uiMessages(turns) {
  const messages = [];
  let open = new Map();
  for (const [at, { role, blocks }] of turns.entries()) {
    for (const { id, output, error } of only('result', blocks)) {
      const part = open.get(id);
      Object.assign(
        part,
        error ? { state: 'output-error', errorText: asText(output) } : { state: 'output-available', output },
      );
      if (part.approval) part.approval.approved = true;
    }
    if (role === 'assistant') open = new Map();
    const writers = {
      text: ({ text }) => ({ type: 'text', text }),
      thinking: ({ text, signed }) => ({
        type: 'reasoning',
        text,
        ...(signed && { providerMetadata: { anthropic: { signature: signature(at) } } }),
      }),
      call({ id, name, input, approval }) {
        const type = name === 'grep' ? { type: 'dynamic-tool', toolName: name } : { type: `tool-${name}` };
        const state = approval
          ? { state: 'approval-requested', approval: { id: `ap_${at}_${id}` } }
          : { state: 'input-available' };
        return open.set(id, { ...type, toolCallId: id, input, ...state }).get(id);
      },
      search: ({ id, query }) => [
        {
          type: 'tool-web_search',
          toolCallId: id,
          state: 'output-available',
          input: { query },
          output: [{ title: query }],
          providerExecuted: true,
        },
        { type: 'source-url', sourceId: id, url: 'https://example.com/' },
      ],
      image: ({ data }) => ({ type: 'file', mediaType: 'image/png', url: dataUrl(data) }),
      unknown: ({ payload }) => ({ type: 'data-progress', data: payload }),
    };
    const parts = blocks.flatMap((block) => writers[block.type]?.(block) ?? []);
    if (!parts.length) continue;
    if (role !== 'assistant' || messages.at(-1).role !== role)
      messages.push({ id: `id${at}`, role, metadata: { at }, parts: [] });
    messages.at(-1).parts.push(...(role === 'assistant' ? [{ type: 'step-start' }] : []), ...parts);
  }
  return messages;
}
