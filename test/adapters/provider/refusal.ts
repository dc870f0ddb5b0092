/** A 400, with the provider's wording. */
export class Refusal extends Error {}

export function demand(condition, message) {
  if (!condition) throw new Refusal(message);
}

export const sizeOf = (value) => Math.ceil(JSON.stringify(value).length / 4);
