/** A number below this counts seconds since 1970. As milliseconds it would be a day in 1973. */
const LEAST_MILLISECONDS = 1e11;

/** A log's timestamp in milliseconds since 1970. Logs write a date as text, or count seconds or milliseconds. */
export function timeFrom(stamp: unknown): number | undefined {
  const time = typeof stamp === 'string' ? Date.parse(stamp) : typeof stamp === 'number' ? stamp : Number.NaN;
  if (!(time > 0)) return undefined;
  return Math.round(time < LEAST_MILLISECONDS ? time * 1000 : time);
}

/** The later of two times, either of which may be unknown. */
export const later = (a: number | undefined, b: number | undefined): number | undefined =>
  a === undefined || (b !== undefined && b > a) ? b : a;

/** A time for every message, if any has one. A message without one, or with an earlier one, takes that of the last. */
export function timeline(times: readonly (number | undefined)[]): number[] | undefined {
  const first = times.find((time) => time !== undefined);
  if (first === undefined) return undefined;
  let latest = first;
  return times.map((time = latest) => {
    latest = Math.max(latest, time);
    return latest;
  });
}
