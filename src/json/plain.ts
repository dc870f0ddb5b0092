import { stringEnd } from './scan.ts';

/** A word that needs no quotes: it cannot be taken for a number, a literal or punctuation. */
const BARE = /^"(?!true"|false"|null"|-?[\d.]+")[\w@#$/.+-][\w@#$/.:+=?&%-]*"$/;
/** An escape or a pair of surrogates that a clipped string ends in the middle of. */
const BROKEN_END = /\\+(u\w{0,3})?$|[\ud800-\udbff]$/;

/**
 * JSON for a model to read, without its white space and needless quotes, which take a third of its tokens. Values stay
 * as they were, but for strings of more than `longestString` characters. It stops at about `longest` characters.
 */
export function plainJson(source: string, longestString = source.length, longest = Number.POSITIVE_INFINITY): string {
  let plain = '';
  for (let at = 0; at < source.length; ) {
    if (plain.length > longest) return `${plain}…`;
    const quote = source.indexOf('"', at);
    plain += source
      .slice(at, quote < 0 ? undefined : quote)
      .replace(/\s+/g, '')
      .replace(/[:,]/g, '$& ');
    if (quote < 0) break;
    at = stringEnd(source, quote);
    const string = source.slice(quote, at);
    if (string.length > longestString + 20) plain += `${string.slice(0, longestString).replace(BROKEN_END, '')}…"`;
    else plain += BARE.test(string) ? string.slice(1, -1) : string;
  }
  return plain;
}
