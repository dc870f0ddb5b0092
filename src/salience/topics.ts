import { statesFailure } from '../excerpts/rank-lines.ts';
import type { Action } from '../history/describe-call.ts';
import { clipLine } from '../text/clip.ts';

const MAX_SUBJECT = 200;
/** How the outcome of a call that was reported as failed begins. */
export const FAILED = 'failed';

/** A file, a command or another call: what the ledger groups its notes by. */
export interface Topic {
  readonly kind: Action['kind'];
  readonly subject: string;
  readonly tools: string[];
  /** How its latest call ended, in the tool's words. It is worked out only if the ledger wants it. */
  outcome: string | (() => string);
  calls: number;
  /** The latest message with a call about it. */
  last: number;
  changed: boolean;
  /** Whether its latest call was reported as failed, or is a command whose outcome says so. */
  failed: boolean;
  /** The key of the file name that it is about, which other topics may share. 0 if there is none. */
  focus: number;
  /** Whether one of its calls or results has left or was shortened. */
  hasLeft: boolean;
  /** What it lends to the worth of its lines and names, as of the ranking with this stamp. */
  lineWeight: number;
  nameWeight: number;
  stamp: number;
}

export class Topics extends Map<string, Topic> {
  /** Notes a call about a subject. */
  touch(kind: Topic['kind'], fullSubject: string, message: number): Topic {
    const subject = clipLine(fullSubject, MAX_SUBJECT);
    let topic = this.get(subject);
    if (!topic) {
      topic = {
        kind,
        subject,
        tools: [],
        outcome: '',
        calls: 0,
        last: 0,
        changed: false,
        failed: false,
        focus: 0,
        hasLeft: false,
        lineWeight: 0,
        nameWeight: 0,
        stamp: 0,
      };
      this.set(subject, topic);
    }
    topic.calls++;
    topic.last = message;
    return topic;
  }
}

export function outcomeOf(topic: Topic): string {
  if (typeof topic.outcome !== 'string') {
    topic.outcome = topic.outcome();
    topic.failed ||= topic.kind === 'command' && statesFailure(topic.outcome);
  }
  return topic.outcome;
}
