/** A 400, with the provider's wording. */
export class Refusal extends Error {}

export function demand(condition, message) {
  if (!condition) throw new Refusal(message);
}

export const sizeOf = (value) => Math.ceil(JSON.stringify(value).length / 4);

/** A text as the two deltas that stream it. */
export const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
