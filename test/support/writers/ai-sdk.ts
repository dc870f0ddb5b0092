import { base64, isPlain, only, PICTURE, pieces, signature, write } from './shared.ts';

function aiSdkOutput(block) {
  const { output, error, image, split } = block;
  if (typeof output !== 'string') return { type: error ? 'error-json' : 'json', value: output };
  if (error || !(image || split)) return { type: error ? 'error-text' : 'text', value: output };
  const media = image ? [{ type: 'image-data', data: PICTURE, mediaType: 'image/png' }] : [];
  return { type: 'content', value: [...pieces(block).map((text) => ({ type: 'text', text })), ...media] };
}

export function aiSdk({ role, blocks, extra }, { at, names, approvals }) {
  const options = (anthropic) => ({ providerOptions: { anthropic } });
  const cached = ({ cache }) => cache && options({ cacheControl: cache });
  const writers = {
    text: (block) => ({ type: 'text', text: block.text, ...cached(block) }),
    thinking: ({ text, signed, redacted }) => ({
      type: 'reasoning',
      text,
      ...(signed && options({ [redacted ? 'redactedData' : 'signature']: signature(at) })),
    }),
    call({ id, name, input, approval }, i) {
      const made = { type: 'tool-call', toolCallId: id, toolName: name, input };
      if (!approval) return made;
      approvals.push(`ap_${at}_${i}`);
      return [made, { type: 'tool-approval-request', approvalId: approvals.at(-1), toolCallId: id }];
    },
    image: ({ data }) => ({ type: 'image', image: data, mediaType: 'image/png' }),
    document: ({ text }) => ({ type: 'file', data: base64(text), mediaType: 'application/pdf' }),
    unknown: ({ payload }) => ({ type: 'hologram', payload }),
    compaction: ({ summary }) => ({ type: 'text', text: summary, ...options({ type: 'compaction' }) }),
  };
  const consents = approvals
    .splice(0)
    .map((id) => ({ type: 'tool-approval-response', approvalId: id, approved: true }));
  const answers = only('result', blocks).map((block) => ({
    type: 'tool-result',
    toolCallId: block.id,
    toolName: names.get(block.id) ?? 'unknown',
    output: aiSdkOutput(block),
    ...cached(block),
  }));
  const said = blocks.filter((block) => writers[block.type]);
  return [
    { role: 'tool', content: consents },
    { role: 'tool', content: answers },
    { role, content: isPlain(said) ? said[0].text : write(writers, said), ...extra },
  ].filter(({ content }) => content.length);
}
