import { asText, base64, dataUrl, isPlain, only, PICTURE, pieces, signature, write } from './shared.ts';

/** An item that was produced behind reasoning has that reasoning's id within its own, for the validator to read. */
export function responses({ role, blocks, extra }, { at }) {
  const picture = (data) => ({ type: 'input_image', image_url: dataUrl(data), detail: 'auto' });
  if (role === 'assistant') {
    const [thought] = only('thinking', blocks);
    const idOf = (prefix, i) => (thought ? { id: `${prefix}_${i}_rs_${at}` } : {});
    const writers = {
      thinking: (block) => {
        const summary = block.text ? [{ type: 'summary_text', text: block.text }] : [];
        return block === thought
          ? { type: 'reasoning', id: `rs_${at}`, summary, encrypted_content: signature(at) }
          : [];
      },
      text: ({ text }, i) => {
        const content = [{ type: 'output_text', text, annotations: [] }];
        return { type: 'message', ...idOf('msg', i), role, content, phase: 'commentary', ...extra };
      },
      call: ({ id, name, input }, i) => ({
        type: 'function_call',
        ...idOf('fc', i),
        call_id: id,
        name,
        arguments: asText(input),
      }),
      unknown: ({ payload }, i) => ({ type: 'hologram', ...idOf('hg', i), payload }),
      search: ({ query }, i) => ({ type: 'web_search_call', ...idOf('ws', i), action: { type: 'search', query } }),
      compaction: ({ summary }) => ({ type: 'compaction', encrypted_content: base64(summary) }),
    };
    return write(writers, blocks);
  }
  const writers = {
    text: ({ text }) => ({ type: 'input_text', text }),
    image: ({ data }) => picture(data),
    document: ({ text }) => ({ type: 'input_file', filename: 'a.pdf', file_data: base64(text) }),
    unknown: ({ payload }) => ({ type: 'hologram', payload }),
  };
  const answers = only('result', blocks).map((block) => ({
    type: 'function_call_output',
    call_id: block.id,
    output:
      block.image || block.split
        ? [...pieces(block).map((text) => ({ type: 'input_text', text })), ...(block.image ? [picture(PICTURE)] : [])]
        : asText(block.output),
  }));
  const said = blocks.filter((block) => writers[block.type]);
  const content = isPlain(said) ? said[0].text : write(writers, said);
  return said.length ? [...answers, { role: role === 'system' ? 'developer' : role, content, ...extra }] : answers;
}
