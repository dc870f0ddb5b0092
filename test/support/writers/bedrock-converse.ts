import { base64, PICTURE, pieces, signature, write } from './shared.ts';

export function converse({ role, blocks, extra }, { at }) {
  const picture = (bytes) => ({ image: { format: 'png', source: { bytes } } });
  const cached = (block, { cache }) => [block, ...(cache ? [{ cachePoint: { ...cache, type: 'default' } }] : [])];
  const writers = {
    text: (block) => cached({ text: block.text }, block),
    thinking: ({ text, signed, redacted }) => ({
      reasoningContent: redacted
        ? { redactedContent: signature(at) }
        : { reasoningText: { text, ...(signed && { signature: signature(at) }) } },
    }),
    call: ({ id, name, input }) => ({ toolUse: { toolUseId: id, name, input } }),
    result(block) {
      const { id, output, error, image } = block;
      const said = typeof output === 'string' ? pieces(block).map((text) => ({ text })) : [{ json: output }];
      const content = [...said, ...(image ? [picture(PICTURE)] : [])];
      return cached({ toolResult: { toolUseId: id, content, ...(error && { status: 'error' }) } }, block);
    },
    image: ({ data }) => picture(data),
    document: ({ text }) => ({ document: { format: 'txt', name: 'notes', source: { bytes: base64(text) } } }),
    unknown: ({ payload }) => ({ hologram: { payload } }),
  };
  const content = write(writers, blocks);
  return content.length ? [{ role, content, ...extra }] : [];
}
