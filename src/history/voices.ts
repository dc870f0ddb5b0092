// Who is speaking. The user role carries three voices: the person, the host (the program that runs the conversation),
// and tools whose output is sent as text. A voice is a guess from the text's structure, and in doubt it is the person.
import type { Message, Part } from '../formats/format.ts';
import { MARKER_OPENING } from '../text/markers.ts';
import { type TextCall, textCallOf } from './text-calls.ts';

export type Voice = 'person' | 'host' | 'tool';

/** A text that has come this many times is taken for the host's. */
export const HOST_REPEATS = 3;
/** People repeat short texts too, such as "yes". They also repeat longer ones with other numbers in them. */
const REPEATED_LENGTH = { exactly: 24, butForNumbers: 60, most: 4000 };
/** How the template of a system text begins. No user text is likely to. */
export const SYSTEM_TEMPLATE = '\0';
/** An attachment's caption stands in a message of no more parts than this. */
const FEW_PARTS = 16;
/** Patterns see only this much of each end of a text. */
const EDGE = 300;

const OPENING_TAG = /^\s*<([a-z][\w.:-]*)(?:\s[^<>]*)?>/i;
/** Tags in which hosts wrap what the person typed, and those in which they wrap their own text. */
const PERSON_TAG = /^(task|feedback|answer|question|query|request|prompt|message|steering|(user|human)([_-].*)?)$/i;
export const HOST_TAG =
  /remind|context|^env|^system|status|notif|heartbeat|^ide[_-]|std(out|err)|source|^doc|passage|snippet|retriev|result|knowledge|memor|reference|aborted|chunk|^file[_-]/i;
const QUOTES_PERSON =
  /\buser (has )?(sent|said|wrote|provided|answered|replied|responded)\b|<(feedback|answer|task|user_message)>/i;
/** How hosts announce a tool's output. */
const OUTPUT_OPENING =
  /^\s*(call id: .*\n)?(\[[^\]\n]{1,200}\] ?(result|output)|(observation|(tool|function|command|execution)[ _](result|output|response)s?|exit ?code)\b[^\n]{0,60}:|<(tool|function)[_-](result|output|response)|<(observation|returncode|output|result)\b)/i;
const LABEL = /^.{1,60}[:：]\n|^\{"\w+": ?"[\w.-]+"/;
/** Calls whose answer comes from the person. */
const ADDRESSES_PERSON = /(?<!t)ask|question|complet|final|answer|respon|finish|think|summary/i;

/** The name of the tag that a whole text is wrapped in. Of several elements in a row, it is the first one's. */
function wrapperOf(text: string): string | undefined {
  const tag = OPENING_TAG.exec(text.slice(0, EDGE))?.[1];
  const closing = tag ? text.lastIndexOf(`</${tag}>`) : -1;
  if (!tag || closing < 0) return undefined;
  const rest = text.slice(closing + tag.length + 3).trim();
  const next = OPENING_TAG.exec(rest.slice(0, EDGE))?.[1];
  return !rest || (next && HOST_TAG.test(next) && rest.endsWith(`</${next}>`)) ? tag : undefined;
}

/** What a text has in common with its repeats, or nothing for one that people repeat too. */
export function templateOf({ kind, text }: Part, { settings, expires, parts }: Message): string | undefined {
  if (kind === 'system') return `${SYSTEM_TEMPLATE}${settings ?? ''}\n${expires ? '' : text.replace(/\d+/g, '0')}`;
  if (kind !== 'user' || text.length > REPEATED_LENGTH.most) return undefined;
  if (text.length >= REPEATED_LENGTH.butForNumbers) return text.replace(/\d+/g, '0');
  return text.length >= REPEATED_LENGTH.exactly || (parts.length <= FEW_PARTS && parts.some((part) => part.media))
    ? text
    : undefined;
}

const lastLineOf = (text: string): string => {
  const end = text.slice(-EDGE).trimEnd();
  return end.slice(end.lastIndexOf('\n') + 1);
};

/** The call that a model's message ends in. Some hosts store even a native call's output as plain user text. */
function callEnding({ kind, text, tool }: Part): TextCall | undefined {
  if (kind === 'call' && tool) return { tool, input: {}, isTagged: true };
  return kind === 'assistant' ? textCallOf(text) : undefined;
}

/** Reads the messages of one conversation in order. A voice depends only on the messages up to its own. */
export class Voices {
  /** The voices that are not the person's, of the parts in the user role that are not results. */
  readonly of = new Map<Part, Voice>();
  readonly #notices: readonly string[];
  readonly #repeats = new Map<string, number>();
  /** The labels and last lines of the messages that have followed a call. A shell's prompt comes again and again. */
  readonly #frames = new Set<string>();
  #hasResults = false;

  constructor(notices: readonly string[]) {
    this.#notices = notices;
  }

  #recurs(frame: string): boolean {
    if (this.#frames.has(frame)) return true;
    this.#frames.add(frame);
    return false;
  }

  #answers(call: TextCall, texts: readonly Part[], isNative: boolean): boolean {
    if (ADDRESSES_PERSON.test(call.tool)) return false;
    const opening = texts[0].text.slice(0, EDGE);
    if (OUTPUT_OPENING.test(opening) || opening.startsWith(MARKER_OPENING)) return true;
    // A history that never has a result answers its native calls in plain text, with or without a label.
    if (isNative && !this.#hasResults && this.#recurs('')) return true;
    if (call.isTagged) {
      // In any language, a host puts a label before the output, which names the tool or is the same each time.
      const label = LABEL.exec(opening)?.[0];
      if (/[_-]/.test(call.tool) && opening.includes(call.tool)) return true;
      return label !== undefined && (label.includes(call.tool) || this.#recurs(label));
    }
    const { text } = texts[texts.length - 1];
    const prompt = lastLineOf(text);
    return text.includes('\n') && /[$#>%)]$/.test(prompt) && this.#recurs(prompt);
  }

  #voiceOf(part: Part, message: Message, isOutput: boolean, isAside: boolean): Voice {
    const { text } = part;
    if (part.relayed) return 'tool';
    const opening = text.slice(0, EDGE).trimStart();
    if (this.#notices.some((notice) => text.trimStart().startsWith(notice))) return 'host';
    const tag = wrapperOf(text);
    if ((tag && PERSON_TAG.test(tag)) || QUOTES_PERSON.test(opening)) return 'person';
    if (isOutput) return tag && HOST_TAG.test(tag) && !OUTPUT_OPENING.test(opening) ? 'host' : 'tool';
    if (tag && (isAside || HOST_TAG.test(tag))) return 'host';
    const template = templateOf(part, message);
    if (template === undefined) return 'person';
    const count = (this.#repeats.get(template) ?? 0) + 1;
    this.#repeats.set(template, count);
    return count >= HOST_REPEATS ? 'host' : 'person';
  }

  /** Takes a message in the user role. `isMidTask` says that it holds results or follows them. */
  read(message: Message, previous: Message | undefined, isMidTask: boolean): void {
    const texts = message.parts.filter(({ kind }) => kind === 'user');
    this.#hasResults ||= message.parts.some(({ kind }) => kind === 'result');
    const said = texts.length && previous?.role === 'model' ? previous.parts.at(-1) : undefined;
    const call = said && !isMidTask ? callEnding(said) : undefined;
    const isOutput = call !== undefined && this.#answers(call, texts, said?.kind === 'call');
    let hasPerson = false;
    // A marker of an earlier compaction stands for an attachment, or is a note. Neither is anyone's words.
    const isWords = ({ kind, text }: Part): boolean =>
      kind === 'user' && (isOutput || !text.startsWith(MARKER_OPENING));
    for (const part of texts.filter(isWords)) {
      const voice = this.#voiceOf(part, message, isOutput, isMidTask);
      if (voice === 'person') hasPerson = true;
      else this.of.set(part, voice);
    }
    // An attachment speaks with the text beside it. One that comes alone after a result is the tool's screenshot.
    if (hasPerson || !(isMidTask || isOutput)) return;
    for (const part of message.parts)
      if (part.kind === 'media' || (part.kind === 'user' && !isWords(part))) this.of.set(part, 'host');
  }
}
