// A compacted request as a model reads it, with what Contextfold put in told apart from the rest.
import type { Transcript } from '../../src/formats/format.ts';
import { groupMessages } from '../../src/history/units.ts';
import type { Section, Stretch } from './protocol.ts';
import { messageText, speakerOf, wholeMessages, withoutColours } from './texts.ts';

/** Splits what is sent of a message into the lines that the original has, and those that it does not. */
function stretchesOf(sent: string, original: string): Stretch[] {
  if (sent === original) return [{ text: sent, isAdded: false }];
  const source = withoutColours(original);
  const wholeLines = new Set(source.split('\n'));
  const stretches: { text: string; isAdded: boolean }[] = [];
  for (const line of sent.split(/(?<=\n)/)) {
    const content = withoutColours(line).trimEnd();
    const last = stretches.at(-1);
    const isAdded = content ? !wholeLines.has(content) && !source.includes(content) : Boolean(last?.isAdded);
    if (last?.isAdded === isAdded) last.text += line;
    else stretches.push({ text: line, isAdded });
  }
  return stretches;
}

/** A line for each tool. */
const toolsText = ({ tools }: Transcript): string =>
  [tools ?? []]
    .flat()
    .map((tool) => JSON.stringify(tool))
    .join('\n');

/** `texts` are those of the original's messages, and `held` is from `heldMessages`. */
export function sectionsOf(
  original: Transcript,
  texts: readonly string[],
  sent: Transcript,
  held: readonly number[][],
): Section[] {
  const { callOf } = groupMessages(sent.messages);
  const section = (title: string, text: string, originalText: string, messages: number[] = []): Section => ({
    title,
    messages,
    stretches: stretchesOf(text, originalText),
  });
  return [
    ...(sent.tools ? [section('Tool definitions', toolsText(sent), toolsText(original))] : []),
    ...sent.system.map((text) => section('System', text, original.system.join('\n'))),
    ...wholeMessages(sent).map((message, place) => {
      const sources = held[place] ?? [];
      const title = `${speakerOf(message, callOf)}${sources.length > 0 ? '' : ', added by Contextfold'}`;
      return section(title, messageText(message), sources.map((index) => texts[index]).join('\n'), sources);
    }),
  ];
}
