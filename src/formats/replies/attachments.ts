// How an image or another file of the history is shown to the model again, beside the answer to one of its calls.
// Anthropic, Responses and Ollama take any file in a result. Elsewhere that depends on the model, so a file goes back
// into the kind of place that it came from, where the provider is known to take it.
import { CACHE_MARKERS } from '../cache-markers.ts';
import type { Json, Message, Part } from '../format.ts';
import { fieldsOf, nameOf, objectsIn, without } from '../shape.ts';

export interface Attaching {
  /** The files that a part holds, each as a block for a new message. `callId` names the call that they answer. */
  filesOf(message: Message, part: Part, callId: string): unknown[];
  /** A user's message with these files. Where there is one, only files that came from a result go into a result. */
  uploadMessage?(text: string, files: readonly unknown[]): Json;
}

/** These speak of the place where a block stood. */
const PLACED = [...CACHE_MARKERS, 'providerOptions', 'thoughtSignature', 'thought_signature'];

/** A copy would decode the block's data, so one is made only if a field has to go. */
const moved = (block: Json): Json => (PLACED.some((key) => key in block) ? without(block, ...PLACED) : block);

/** The part's own block, or for a result the blocks inside it that are files. */
function blocksOf(
  list: unknown,
  { kind, slot }: Part,
  inside: (result: Json) => unknown,
  isFile: (block: Json) => unknown,
): Json[] {
  const block = objectsIn([list].flat())[slot] ?? {};
  return (kind === 'result' ? objectsIn(inside(block)).filter(isFile) : [block]).map(moved);
}

const isNotText = (block: Json): boolean => block.text === undefined;

const userMessage = (text: string, files: readonly unknown[]): Json => ({
  role: 'user',
  content: [{ type: 'text', text }, ...files],
});

export const anthropicAttaching: Attaching = {
  filesOf: ({ raw }, part) =>
    blocksOf(
      raw.content,
      part,
      (result) => result.content,
      ({ type }) => type === 'image' || type === 'document',
    ),
};

export const chatAttaching: Attaching = {
  filesOf: ({ raw }, part) => blocksOf(raw.content, part, () => raw.content, isNotText),
  uploadMessage: userMessage,
};

export const responsesAttaching: Attaching = {
  filesOf({ raw }, part) {
    if (raw.type === 'image_generation_call') {
      const image_url = `data:image/${nameOf(raw.output_format) || 'png'};base64,${raw.result}`;
      return raw.result ? [{ type: 'input_image', image_url }] : [];
    }
    const files = blocksOf(raw.content, part, () => [raw.output].flat(), isNotText);
    return files.map((file) => (file.type === 'computer_screenshot' ? { ...file, type: 'input_image' } : file));
  },
};

export const geminiAttaching: Attaching = {
  filesOf: ({ raw }, part) =>
    blocksOf(
      raw.parts,
      part,
      (result) => fieldsOf(result.functionResponse ?? result.function_response).parts,
      isNotText,
    ),
  uploadMessage: (text, files) => ({ role: 'user', parts: [{ text }, ...files] }),
};

export const aiSdkAttaching: Attaching = {
  filesOf: ({ raw }, part) => blocksOf(raw.content, part, (result) => fieldsOf(result.output).value, isNotText),
  uploadMessage: userMessage,
};

export const bedrockAttaching: Attaching = {
  filesOf({ raw }, part, callId) {
    const isFile = (block: Json): boolean => isNotText(block) && !('json' in block);
    return blocksOf(raw.content, part, (result) => fieldsOf(result.toolResult).content, isFile).map((file) => {
      // No two documents of a request may have the same name, and a name may hold no underscore.
      const document = fieldsOf(file.document);
      return file.document
        ? { document: { ...document, name: `${document.name} (${callId.replace(/[^a-z\d]/gi, '')})` } }
        : file;
    });
  },
  uploadMessage: (text, files) => ({ role: 'user', content: [{ text }, ...files] }),
};

export const ollamaAttaching: Attaching = {
  filesOf({ raw, parts }, part) {
    const images = [raw.images].flat();
    return part.kind === 'result' ? images : [images[parts.filter(({ kind }) => kind === 'media').indexOf(part)]];
  },
};
