import { asText, only, PICTURE } from './shared.ts';

export function ollama({ role, blocks, extra }, { names }) {
  const answers = only('result', blocks).map(({ id, output, image }) => ({
    role: 'tool',
    tool_name: names.get(id) ?? 'unknown',
    content: asText(output),
    ...(image && { images: [PICTURE] }),
  }));
  const texts = only('text', blocks).map(({ text }) => text);
  const images = only('image', blocks).map(({ data }) => data);
  const calls = only('call', blocks).map(({ name, input }) => ({ function: { name, arguments: input } }));
  if (!texts.length && !images.length && !calls.length) return answers;
  const thinking = only('thinking', blocks)[0]?.text;
  const fields = {
    ...(thinking && { thinking }),
    ...(images.length && { images }),
    ...(calls.length && { tool_calls: calls }),
  };
  return [...answers, { role, content: texts.join('\n'), ...fields, ...extra }];
}
