// The texts of a history that a search covers, each with where it came from.
import type { Message, Part } from '../formats/format.ts';
import { callTitle } from '../history/call-title.ts';
import { describeCall } from '../history/describe-call.ts';
import { isSameFile } from '../history/pins.ts';
import { clipLine } from '../text/clip.ts';
import { RECALL_TOOL } from '../text/markers.ts';
import { hasAttachment, originalOf } from './originals.ts';

export interface Source {
  readonly message: number;
  /** The part's index in its message. */
  readonly part: number;
  readonly kind: Part['kind'];
  readonly text: string;
  /** For a call and its result: the tool, with the file, command or arguments. */
  readonly call?: string;
  /** The files that the call reads or changes. */
  readonly files: readonly string[];
  /** Whether this is a call that changed its files. */
  changes: boolean;
  readonly failed?: boolean;
  /** For a result: its call. */
  readonly answers?: Source;
  /** The index of a part of the same message that holds an image or another file, which no search can find, or -1. */
  readonly attachment: number;
}

const CALL_LENGTH = 160;

function aboutCall(part: Part): Pick<Source, 'call' | 'files' | 'changes'> {
  const actions = describeCall(part);
  const onFiles = actions.filter(({ access }) => access);
  return {
    call: clipLine(callTitle(actions, part), CALL_LENGTH),
    files: onFiles.map(({ subject }) => subject.replaceAll('\\', '/').replace(/^\.\//, '')),
    changes: onFiles.some(({ access }) => access?.kind !== 'read'),
  };
}

export const shareFile = (one: Source, other: Source): boolean =>
  one.files.some((a) => other.files.some((b) => isSameFile(a, b)));

/** Everything but thinking, media that is not text, and earlier recalls, which would only find themselves. */
export function sourcesOf(messages: readonly Message[]): Source[] {
  const sources: Source[] = [];
  /** The latest call with each id. A call of the recall tool is entered with no source. */
  const calls = new Map<string | undefined, Source | undefined>();
  for (const [message, { parts }] of messages.entries()) {
    const upload = parts.findIndex((part) => part.kind === 'media' && hasAttachment(part));
    for (const [index, part] of parts.entries()) {
      const { kind, id, failed } = part;
      if (kind === 'thinking' || (kind === 'media' && !part.media?.[0].text)) continue;
      const attachment = hasAttachment(part) ? index : upload;
      const source: Source = {
        message,
        part: index,
        kind,
        text: originalOf(part),
        files: [],
        changes: false,
        failed,
        attachment,
      };
      if (kind === 'call') {
        const call = part.tool === RECALL_TOOL ? undefined : { ...source, ...aboutCall(part) };
        calls.set(id, call);
        if (call) sources.push(call);
      } else if (kind === 'result' && calls.has(id)) {
        const call = calls.get(id);
        if (call && failed) call.changes = false;
        if (call) sources.push({ ...source, call: call.call, files: call.files, answers: call });
      } else sources.push(source);
    }
  }
  return sources;
}
