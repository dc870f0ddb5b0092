/** The version in a Claude model's name, as 4.5 for `claude-sonnet-4-5-20250929` and 3.7 for `claude-3-7-sonnet`. */
export function claudeVersion(model: string): number | undefined {
  const found = /claude-(?:[a-z]+-)?v?(\d)(?:[-.](\d\d?)(?!\d))?(?!\d)/i.exec(model);
  // Versions are compared as decimals, where a tenth release would otherwise come before the second.
  return found ? Number(`${found[1]}.${Math.min(9, Number(found[2] ?? 0))}`) : undefined;
}

export function isClaude(model: string): boolean {
  return /claude/i.test(model);
}

/** Whether a model rejects signed thinking once anything before it has changed. A Claude we do not know may. */
export function bindsThinking(model: string | undefined): boolean {
  return model !== undefined && isClaude(model) && (claudeVersion(model) ?? Number.POSITIVE_INFINITY) > 5;
}
