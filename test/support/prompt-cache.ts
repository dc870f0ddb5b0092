// What a provider's prompt cache would make of one request after another.
import { canonical, messagesOf } from './wire.ts';

const headOf = ({ system, instructions, systemInstruction, tools }) => ({
  system,
  instructions,
  systemInstruction,
  tools,
});
const piecesOf = (body) => [headOf(body), ...messagesOf(body)].map(canonical);
const countOf = (pieces) => Math.ceil(pieces.join('').length / 3.5);

/** A rough count of a request's tokens. */
export const tokensOf = (body) => countOf(piecesOf(body));

/** The tokens at the start of `later` that are known from `earlier`, and whether those are all of `earlier`. */
export function sharedStart(earlier, later) {
  const [before, after] = [piecesOf(earlier), piecesOf(later)];
  const differs = before.findIndex((piece, index) => piece !== after[index]);
  return { tokens: countOf(differs < 0 ? before : before.slice(0, differs)), isWhole: differs < 0 };
}
