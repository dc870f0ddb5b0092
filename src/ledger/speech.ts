// What the person asked and what the agent concluded, as the account gives them.
import { WHOLE } from '../history/block.ts';
import { flatten } from '../text/clip.ts';
import { withoutSecrets } from '../text/secrets.ts';
import type { Draft, Entry } from './entry.ts';
import { GAP, HEADINGS } from './labels.ts';
import { linePassages, PROSE_SIZE } from './passages.ts';
import type { Quotable } from './ranking.ts';
import type { Speech } from './record.ts';

/** A request is still in the conversation as a rule, so the account needs only enough to tell which one it is. */
const REQUEST_LENGTH = 70;
/** A reply is worth this many remarks. A remark is what the model says beside a call. */
const REPLY_WEIGHT = 1.5;
/** A shorter remark, such as "Perfect!", says nothing. */
const LEAST_REMARK = 16;
const ANNOUNCES =
  /^((now|next|first|then|ok(ay)?|good|great|perfect)\W{1,3})*(let me|let['’]s|i['’]ll|i will|i need to|i['’]m (now |also |going to )?\w+ing)\b|[:：]$/i;

/** A remark up to where it goes on to announce the next call, which the account shows anyway. */
function withoutAnnouncement(remark: string): string {
  const sentences = remark.split(/(?<=[.!?。！？]\s)(?=\S)/);
  const end = sentences.findLastIndex((sentence) => sentence.includes('\n\n') || !ANNOUNCES.test(sentence.trim())) + 1;
  const kept = sentences.slice(0, end).join('').trim();
  return kept.length < LEAST_REMARK ? '' : kept;
}

export const requestEntry = ({ text }: Speech, order: number): Entry => ({
  heading: HEADINGS.asked + flatten(withoutSecrets(text.slice(0, 500)), REQUEST_LENGTH),
  order,
  passages: [],
});

/** What the model said, less the opening that the request may still show. */
export function quotableSpeech(
  { text, block, message }: Speech,
  entry: Entry,
  isReply: boolean,
  draft: Draft,
): Quotable | undefined {
  const shown = block && draft.visible.get(block);
  const unshown = shown?.level === WHOLE ? '' : text.slice(shown?.text.value.length ?? 0).trim();
  const rest = isReply ? unshown : withoutAnnouncement(unshown);
  if (!rest) return undefined;
  if (block) draft.entryOf.set(block, entry);
  return {
    entry,
    item: block ? draft.usage.itemOf(block) : { text: draft.measured(text), message, fromModel: true },
    weight: isReply ? REPLY_WEIGHT : 1,
    into: draft.candidates.account,
    split: () => linePassages(shown ? `${GAP} ${rest}` : rest, PROSE_SIZE),
  };
}
