import { ContextfoldError } from '../errors.ts';
import type { Message, Part } from '../formats/format.ts';
import type { CompactOptions } from '../options.ts';
import type { Grouping } from './units.ts';

/** The parts that the caller pinned, by message, by tool name or by predicate. */
export function pinnedParts(messages: readonly Message[], { callOf }: Grouping, options: CompactOptions): Set<Part> {
  const { pins = [], pinTools = [], pin } = options;
  const pinned = new Set<Part>();
  if (!pins.length && !pinTools.length && !pin) return pinned;
  const [indices, toolNames] = [new Set(pins), new Set(pinTools)];
  const toolOf = (part: Part): string | undefined => (callOf.get(part) ?? part).tool;

  for (const [index, { parts, raw }] of messages.entries()) {
    const tools = parts.flatMap((part) => toolOf(part) ?? []);
    const chosen: unknown = pin?.({ index, message: raw, tools, text: parts.map((part) => part.text).join('\n') });
    if (chosen instanceof Promise) {
      throw new ContextfoldError('invalid_option', 'must answer at once, not with a promise', { path: 'pin' });
    }
    for (const part of parts) if (chosen || indices.has(index) || toolNames.has(toolOf(part) ?? '')) pinned.add(part);
  }
  return pinned;
}
