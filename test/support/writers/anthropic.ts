import { asText, isPlain, marker, PICTURE, pieces, signature, write } from './shared.ts';

export function anthropic({ role, blocks, extra }, { at }) {
  const picture = (data) => ({ type: 'image', source: { type: 'base64', media_type: 'image/png', data } });
  const writers = {
    text: (block) => ({ type: 'text', text: block.text, ...marker(block) }),
    thinking: ({ text, redacted }) =>
      redacted
        ? { type: 'redacted_thinking', data: signature(at) }
        : { type: 'thinking', thinking: text, signature: signature(at) },
    call: ({ id, name, input }) => ({ type: 'tool_use', id, name, input }),
    result: (block) => ({
      type: 'tool_result',
      tool_use_id: block.id,
      content:
        block.image || block.split
          ? [...pieces(block).map((text) => ({ type: 'text', text })), ...(block.image ? [picture(PICTURE)] : [])]
          : asText(block.output),
      ...(block.running ? { status: 'running' } : block.error && { is_error: true }),
      ...marker(block),
    }),
    image: ({ data }) => picture(data),
    document: ({ text }) => ({ type: 'document', source: { type: 'text', media_type: 'text/plain', data: text } }),
    unknown: ({ payload }) => ({ type: 'hologram', payload }),
    search: ({ id, query }) => [
      { type: 'server_tool_use', id, name: 'web_search', input: { query } },
      { type: 'web_search_tool_result', tool_use_id: id, content: [{ type: 'web_search_result', title: query }] },
    ],
    compaction: ({ summary }) => ({ type: 'compaction', content: summary }),
  };
  return [{ role, content: isPlain(blocks) ? blocks[0].text : write(writers, blocks), ...extra }];
}
