import type { Message, Part, Transcript } from '../../src/formats/format.ts';
import { groupMessages } from '../../src/history/units.ts';
import type { Edit, MessageScore, Report } from '../../src/report.ts';
import type { MessageView, Outcome, Section, Stretch } from './protocol.ts';

const PREVIEW_LENGTH = 160;
const QUOTED = 'quoted again, whole or in part, because it still matters';
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes start with the escape character
const COLOUR_CODE = /\u001b\[[\d;]*m/g;

function partText(part: Part): string {
  const media = (part.media ?? []).map(({ label }) => `[${label}]`);
  const label = part.kind === 'thinking' ? ['[thinking]'] : [];
  return [...label, part.text, ...media].filter(Boolean).join('\n') || `[${part.kind}]`;
}

export const messageText = (message: Message): string => message.parts.map(partText).join('\n\n');

/** In the AI SDK's UI format one message is read as several pieces. Reports and pins count whole messages. */
export function wholeMessages({ messages, split }: Transcript): readonly Message[] {
  if (!split) return messages;
  const pieces = Map.groupBy(messages, (_, piece) => split.origins[piece]);
  return split.originals.map((raw, index) => {
    const own = pieces.get(index) ?? [];
    return { raw, role: own[0]?.role ?? 'model', parts: own.flatMap(({ parts }) => parts) };
  });
}

/** One score for each whole message: that of its most salient piece, with the tokens of them all. */
export function wholeScores(scores: readonly MessageScore[]): MessageScore[] {
  return [...Map.groupBy(scores, ({ message }) => message).values()].map((pieces) => ({
    ...pieces.reduce((best, piece) => (piece.score > best.score ? piece : best)),
    tokens: pieces.reduce((sum, { tokens }) => sum + tokens, 0),
  }));
}

function speakerOf(message: Message, callOf: ReadonlyMap<Part, Part>): string {
  const results = message.role === 'model' ? [] : message.parts.filter((part) => part.kind === 'result');
  const tools = [...new Set(results.map((part) => callOf.get(part)?.tool ?? 'Tool'))];
  return tools.join(', ') || { system: 'System', user: 'User', model: 'Assistant' }[message.role];
}

export function viewOf(message: Message, callOf: ReadonlyMap<Part, Part>, score: MessageScore): MessageView {
  const spoken = message.parts.filter((part) => part.kind !== 'thinking');
  const opening = messageText(spoken.length > 0 ? { ...message, parts: spoken } : message).slice(0, 4 * PREVIEW_LENGTH);
  return {
    speaker: speakerOf(message, callOf),
    preview: opening.replace(COLOUR_CODE, '').replace(/\s+/g, ' ').trim().slice(0, PREVIEW_LENGTH).toWellFormed(),
    score,
  };
}

const savedBy = (edits: readonly Edit[]): number => edits.reduce((sum, edit) => sum + edit.tokensSaved, 0);

/** For each message of the result, the messages of the input that it holds: its source, and any that were joined to it. */
export function heldMessages({ sources, edits }: Report): number[][] {
  const held = sources.map((source) => [source]);
  for (const { action, message } of edits) {
    if (action === 'joined' && !sources.includes(message)) held.findLast(([source]) => source < message)?.push(message);
  }
  return held;
}

/** What became of each message. */
export function outcomesOf(report: Report, scores: readonly MessageScore[]): Outcome[] {
  const sent = new Set(heldMessages(report).flat());
  const recalled = new Set(report.recalled);
  const editsOf = Map.groupBy(report.edits, (edit) => edit.message);
  return scores.map(({ message, tokens: tokensBefore }): Outcome => {
    const edits: Edit[] = editsOf.get(message) ?? [];
    const losses = edits.filter(({ action }) => action === 'shortened' || action === 'removed');
    const fate = !sent.has(message) ? 'removed' : losses.length > 0 ? 'shortened' : 'kept';
    const reasons = [...new Set(edits.map((edit) => edit.reason))];
    return {
      ...(recalled.has(message) ? { fate: 'recalled', reasons: [QUOTED, ...reasons] } : { fate, reasons }),
      tokensBefore,
      tokensAfter: fate === 'removed' ? 0 : tokensBefore - savedBy(losses),
      added: -savedBy(edits.filter(({ action }) => action === 'added')),
    };
  });
}

/** Splits what is sent of a message into the lines that the original has, and those that it does not. */
function stretchesOf(sent: string, original: string): Stretch[] {
  if (sent === original) return [{ text: sent, isAdded: false }];
  const plain = (text: string): string => text.replace(COLOUR_CODE, '');
  const source = plain(original);
  const wholeLines = new Set(source.split('\n'));
  const stretches: { text: string; isAdded: boolean }[] = [];
  for (const line of sent.split(/(?<=\n)/)) {
    const content = plain(line).trimEnd();
    const last = stretches.at(-1);
    const isAdded = content ? !wholeLines.has(content) && !source.includes(content) : Boolean(last?.isAdded);
    if (last?.isAdded === isAdded) last.text += line;
    else stretches.push({ text: line, isAdded });
  }
  return stretches;
}

/**
 * A compacted request in the order in which a model reads it. `held` is from `heldMessages`, and `originals` are the
 * texts of the input's messages.
 */
export function sectionsOf(sent: Transcript, held: readonly number[][], originals: readonly string[]): Section[] {
  const { callOf } = groupMessages(sent.messages);
  const fixed = (title: string, text: string): Section => ({
    title,
    messages: [],
    stretches: [{ text, isAdded: false }],
  });
  return [
    ...(sent.tools ? [fixed('Tool definitions', JSON.stringify(sent.tools))] : []),
    ...sent.system.map((text) => fixed('System', text)),
    ...wholeMessages(sent).map((message, place) => ({
      title: speakerOf(message, callOf),
      messages: held[place],
      stretches: stretchesOf(messageText(message), held[place].map((index) => originals[index]).join('\n')),
    })),
  ];
}
