// Formats give a part only the fields that apply to it, so parts come in dozens of shapes. JavaScript engines read a
// field many times faster where they meet one shape, and every cut reads every part.
import type { Message, Part } from './format.ts';

/** An object that has all of a type's fields, the optional ones too. */
type Complete<Fields> = { [Key in keyof Required<Fields>]: Fields[Key] };

const uniformPart = (part: Part): Complete<Part> => ({
  kind: part.kind,
  text: part.text,
  slot: part.slot,
  id: part.id,
  tool: part.tool,
  input: part.input,
  failed: part.failed,
  running: part.running,
  fixed: part.fixed,
  signed: part.signed,
  stored: part.stored,
  anchors: part.anchors,
  loads: part.loads,
  relayed: part.relayed,
  supersedes: part.supersedes,
  hiddenTokens: part.hiddenTokens,
  media: part.media,
});

/** A copy of a message with the same shape as every other, and so for its parts. */
export const uniform = ({ role, parts, settings, expires, raw }: Message): Complete<Message> => ({
  role,
  parts: parts.map(uniformPart),
  settings,
  expires,
  raw,
});
