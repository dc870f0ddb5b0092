// Excerpts of JSON are cut from its source text, so that numbers and escapes stay exactly as the tool wrote them.
import { COMMA, opens, QUOTE, stringEnd, valueEnd } from '../json/scan.ts';
import { gap } from '../text/markers.ts';
import { holdersOf } from './asked-for.ts';
import { excerptCharacters, excerptLines } from './lines.ts';
import { unusualRows } from './rank-lines.ts';
import { shapeOf } from './shape.ts';
import { LEAST_ROOM } from './tuning.ts';

type Terms = readonly string[];

const MAX_DEPTH = 10;

export function isJson(text: string): boolean {
  if (!/^\s*[[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The items of an array, or the members of an object, each with the white space around it. */
function childrenOf(source: string): string[] {
  const children: string[] = [];
  let start = 1;
  for (let at = 1; at < source.length - 1; ) {
    const code = source.charCodeAt(at);
    if (code === COMMA) {
      children.push(source.slice(start, at));
      start = at + 1;
    }
    at = code === QUOTE || opens(code) ? valueEnd(source, at) : at + 1;
  }
  return [...children, source.slice(start, -1)];
}

function excerptString(source: string, room: number, terms: Terms): string {
  // An escaped backslash is matched first, so that the `n` after one is not taken for a line break.
  const lines = source
    .slice(1, -1)
    .replace(/\\[\\n]/g, (pair) => (pair === '\\n' ? '\n' : pair))
    .split('\n');
  return `"${excerptLines(lines, shapeOf(lines), room, lines.length > 1 ? '\\n' : ' ', terms)}"`;
}

/** The items that were asked for, the unusual ones, and then as many as fit from the start. */
function excerptArray(items: readonly string[], room: number, depth: number, terms: Terms): string {
  const shown = new Map(holdersOf(items, terms, room / 2).map((i) => [i, items[i]]));
  let left = [...shown.values()].reduce((rest, item) => rest - item.length - LEAST_ROOM, room);
  for (const i of [...unusualRows(items), ...items.keys()]) {
    const item = items[i];
    if (shown.has(i)) continue;
    if (item.length >= left) {
      // An item that is most of the array is better seen in part than not at all.
      if (left > room / 2) shown.set(i, excerptValue(item.trim(), left, depth + 1, terms));
      break;
    }
    shown.set(i, item);
    left -= item.length + 1;
  }
  const kept: string[] = [];
  let next = 0;
  for (const i of [...[...shown.keys()].sort((a, b) => a - b), items.length]) {
    if (i > next) kept.push(`\n${gap(`${i - next} of ${items.length} items omitted`)}\n`);
    if (i < items.length) kept.push(shown.get(i) as string);
    next = i + 1;
  }
  return `[${kept.join(',')}]`;
}

/** Short members, such as a status or a total, stay whole, and the long ones share what is left. */
function excerptObject(members: readonly string[], room: number, depth: number, terms: Terms): string {
  const askedFor = new Set(holdersOf(members, terms, room / 2));
  const sizeOf = (i: number): number => (askedFor.has(i) ? 0 : members[i].length);
  const shortestFirst = [...members.keys()].sort((a, b) => sizeOf(a) - sizeOf(b));
  const shown: (string | undefined)[] = members.map(() => undefined);
  let left = room;
  for (const [done, i] of shortestFirst.entries()) {
    const member = members[i];
    const share = Math.max(
      left / (members.length - done),
      Math.min(left, askedFor.has(i) ? member.length : 3 * LEAST_ROOM),
    );
    if (member.length > share && share < LEAST_ROOM) break;
    const value = member.indexOf(':', stringEnd(member, member.indexOf('"'))) + 1;
    const text =
      member.length <= share
        ? member
        : member.slice(0, value) + excerptValue(member.slice(value).trim(), share, depth + 1, terms);
    shown[i] = text;
    left -= text.length + 1;
  }
  const kept = shown.filter((text) => text !== undefined);
  const missing = members.length - kept.length;
  if (missing) kept.push(`\n${gap(`${missing} of ${members.length} fields omitted`)}\n`);
  return `{${kept.join(',')}}`;
}

function excerptValue(source: string, room: number, depth: number, terms: Terms): string {
  if (source.length <= room + LEAST_ROOM) return source;
  if (source[0] === '"') return excerptString(source, room, terms);
  const children = depth < MAX_DEPTH && '[{'.includes(source[0]) ? childrenOf(source) : [''];
  if (!children[0].trim()) return excerptCharacters(source, room, '\n');
  return source[0] === '[' ? excerptArray(children, room, depth, terms) : excerptObject(children, room, depth, terms);
}

/** Valid JSON within about `room` characters. It loses whole items and fields, and says how many. */
export function excerptJson(text: string, room: number, terms: Terms): string {
  return excerptValue(text.trim(), room, 0, terms);
}
