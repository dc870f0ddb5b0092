// How much of a budget the adapters set aside for the recall tool, from the first cut on.

/** The tool's definition, on the tokenizer that counts it highest. */
const DEFINITION_TOKENS = 250;

/** The tokens that the fold leaves free for the tool's definition and for the look-ups made between two cuts. */
export function recallReserve(budget: number): number {
  const forLookUps = Math.min(12_000, Math.max(budget * 0.08, Math.min(1200, budget * 0.15)));
  return Math.min(budget / 4, DEFINITION_TOKENS + forLookUps);
}

/** The most that one look-up returns. A longer original comes in pages. */
export const lookUpLimit = (budget: number): number => Math.min(8000, Math.max(2000, budget * 0.04));
