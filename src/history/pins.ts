import { ContextfoldError } from '../errors.ts';
import type { Message, Part } from '../formats/format.ts';
import type { CompactOptions } from '../options.ts';
import { describeCall } from './describe-call.ts';
import type { Grouping } from './units.ts';

const plainPath = (path: string): string => path.replaceAll('\\', '/').replace(/(?<![^/])\.\//g, '');

/** Whether two paths may name one file: they are equal, or one is the end of the other. */
export function isSameFile(first: string, second: string): boolean {
  const [a, b] = [plainPath(first), plainPath(second)];
  return a === b || a.endsWith(`/${b}`) || b.endsWith(`/${a}`);
}

/** The parts that the caller pinned: by message, by tool name, by file or by predicate. */
export function pinnedParts(messages: readonly Message[], { callOf }: Grouping, options: CompactOptions): Set<Part> {
  const { pins = [], pinTools = [], pinFiles = [], pin } = options;
  const pinned = new Set<Part>();
  if (!pins.length && !pinTools.length && !pinFiles.length && !pin) return pinned;
  const [indices, toolNames] = [new Set(pins), new Set(pinTools)];
  const toolOf = (part: Part): string | undefined => (callOf.get(part) ?? part).tool;
  const isAboutFile = (part: Part): boolean =>
    pinFiles.length > 0 &&
    part.kind === 'call' &&
    describeCall(part).some(
      ({ kind, subject }) => kind === 'file' && pinFiles.some((path) => isSameFile(path, subject)),
    );

  for (const [index, { parts, raw }] of messages.entries()) {
    const tools = parts.flatMap((part) => toolOf(part) ?? []);
    const chosen: unknown = pin?.({ index, message: raw, tools, text: parts.map((part) => part.text).join('\n') });
    if (chosen instanceof Promise) {
      throw new ContextfoldError('invalid_option', 'must answer at once, not with a promise', { path: 'pin' });
    }
    for (const part of parts) {
      const isNamed = indices.has(index) || toolNames.has(toolOf(part) ?? '');
      if (chosen || isNamed || isAboutFile(callOf.get(part) ?? part)) pinned.add(part);
    }
  }
  return pinned;
}
