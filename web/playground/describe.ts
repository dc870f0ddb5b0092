import type { Message, Part } from '../../src/formats/format.ts';
import type { Edit, MessageScore, Report } from '../../src/report.ts';
import type { MessageView, Outcome } from './protocol.ts';

const PREVIEW_LENGTH = 160;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes start with the escape character
const COLOUR_CODE = /\u001b\[[\d;]*m/g;

function partText(part: Part): string {
  const media = (part.media ?? []).map(({ label }) => `[${label}]`);
  const label = part.kind === 'thinking' ? ['[thinking]'] : [];
  return [...label, part.text, ...media].filter(Boolean).join('\n') || `[${part.kind}]`;
}

export const messageText = (message: Message): string => message.parts.map(partText).join('\n\n');

export function viewOf(message: Message, callOf: ReadonlyMap<Part, Part>, score: MessageScore): MessageView {
  const results = message.parts.filter((part) => part.kind === 'result');
  const tools = [...new Set(results.map((part) => callOf.get(part)?.tool ?? 'Tool'))];
  const spoken = message.parts.filter((part) => part.kind !== 'thinking');
  const opening = messageText(spoken.length > 0 ? { ...message, parts: spoken } : message).slice(0, 4 * PREVIEW_LENGTH);
  return {
    speaker: tools.join(', ') || { system: 'System', user: 'User', model: 'Assistant' }[message.role],
    preview: opening.replace(COLOUR_CODE, '').replace(/\s+/g, ' ').trim().slice(0, PREVIEW_LENGTH).toWellFormed(),
    score,
  };
}

const savedBy = (edits: readonly Edit[]): number => edits.reduce((sum, edit) => sum + edit.tokensSaved, 0);

/** What became of each message. */
export function outcomesOf(report: Report, scores: readonly MessageScore[]): Outcome[] {
  const sent = new Set(report.sources);
  // The note that marks what left is a message of its own, and no part of the one that it stands before.
  const editsOf = Map.groupBy(
    report.edits.filter((edit) => edit.pass !== 'note'),
    (edit) => edit.message,
  );
  return scores.map(({ message, tokens }) => {
    const edits: Edit[] = editsOf.get(message) ?? [];
    const reasons = [...new Set(edits.map((edit) => edit.reason))];
    if (!sent.has(message)) return { fate: 'removed', reasons, tokensAfter: 0, notes: 0 };
    const own = edits.filter((edit) => edit.action !== 'added');
    const notes = savedBy(own) - savedBy(edits);
    return { fate: own.length > 0 ? 'shortened' : 'kept', reasons, tokensAfter: tokens - savedBy(own), notes };
  });
}
