import { asText, base64, dataUrl, isPlain, marker, only, pieces, signature, write } from './shared.ts';

export function chat({ role, blocks, extra }, { at }) {
  const writers = {
    text: (block) => ({ type: 'text', text: block.text, ...marker(block) }),
    image: ({ data }) => ({ type: 'image_url', image_url: { url: dataUrl(data) } }),
    document: ({ text }) => ({ type: 'file', file: { filename: 'a.pdf', file_data: base64(text) } }),
    unknown: ({ payload }) => ({ type: 'hologram', payload }),
  };
  const answers = only('result', blocks).map((block) => ({
    role: 'tool',
    tool_call_id: block.id,
    content:
      block.split && pieces(block).length
        ? pieces(block).map((text) => ({ type: 'text', text }))
        : asText(block.output),
  }));
  const calls = only('call', blocks).map(({ id, name, input }) => ({
    id,
    type: 'function',
    function: { name, arguments: asText(input) },
  }));
  const said = blocks.filter((block) => writers[block.type]);
  if (!said.length && !calls.length) return answers;
  const [thought] = only('thinking', blocks);
  const reasoning = thought?.signed
    ? { reasoning_details: [{ type: 'reasoning.text', text: thought.text, signature: signature(at) }] }
    : thought && { reasoning_content: thought.text };
  const content = isPlain(said) ? said[0].text : said.length ? write(writers, said) : null;
  return [...answers, { role, content, ...reasoning, ...(calls.length && { tool_calls: calls }), ...extra }];
}
