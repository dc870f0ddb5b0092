/** The first number, zero or more, that stands at one of these dotted paths in a value of any shape. */
export function countAt(value: unknown, ...paths: string[]): number | undefined {
  return paths
    .map((path) => path.split('.').reduce((inner, key) => (inner as Record<string, unknown> | null)?.[key], value))
    .find((found): found is number => Number.isFinite(found) && (found as number) >= 0);
}
