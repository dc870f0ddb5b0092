/** A power of ten that divides `tokens` into between 10 and 100 steps. */
export const stepFor = (tokens: number): number => 10 ** Math.max(0, Math.floor(Math.log10(tokens / 10)));

/** Rounds up to two significant digits. */
export const roundUp = (tokens: number): number => Math.ceil(tokens / stepFor(tokens)) * stepFor(tokens);

/** A round budget that holds all of a conversation, with a margin because `compact` rounds the system text up. */
export const uncutBudget = (tokens: number): number => roundUp(Math.max(1000, tokens * 1.1));
