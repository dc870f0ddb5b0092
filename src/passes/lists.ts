// The passes in the order in which they run.
import type { Span } from '../history/block.ts';
import { applyChanges } from '../history/changes.ts';
import type { PassName } from '../report.ts';
import { ageing } from './ageing.ts';
import { boundThinking } from './bound-thinking.ts';
import { detachedCalls } from './detached-calls.ts';
import { earlierNotes } from './earlier-notes.ts';
import { earlierReferences, exactRepeats, ownText } from './exact-repeats.ts';
import { heavyMedia } from './heavy-media.ts';
import { hostStubs } from './host-stubs.ts';
import { longRequests } from './long-requests.ts';
import { oldMedia } from './old-media.ts';
import { oldNarration, wholeReplies } from './old-narration.ts';
import type { ArrivalInput, CutInput, Pass } from './pass.ts';
import { echoes, oldNotices, shortenedEchoes, supersededSystemMessages } from './repeated-messages.ts';
import { outlivedLines, supersededLines } from './superseded-lines.ts';
import { terminalNoise } from './terminal-noise.ts';
import { tidyOldResults } from './tidy.ts';
import { unplanned } from './unplanned.ts';

/** Each pass, with the name that turns it off. One without a name keeps the request valid, or carries out the plan. */
export type PassList<Input> = readonly (readonly [Pass<Input>, PassName?])[];

/** These lose nothing, but for thinking that the model would refuse. */
export const ON_ARRIVAL: PassList<ArrivalInput> = [
  [earlierReferences],
  [terminalNoise, 'terminal-noise'],
  [hostStubs, 'exact-repeats'],
  [exactRepeats],
  [boundThinking],
  [detachedCalls],
];

/** Every cut begins with these, whatever it goes on to keep. */
export const BEFORE_PLANNING: PassList<ArrivalInput> = [
  [earlierNotes],
  [wholeReplies],
  [boundThinking],
  [echoes, 'repeated-messages'],
  [supersededSystemMessages, 'repeated-messages'],
  [oldNotices, 'repeated-messages'],
];

/** These make the window what the plan says. */
export const AFTER_PLANNING: PassList<CutInput> = [
  [unplanned],
  [oldNarration, 'old-narration'],
  [shortenedEchoes, 'repeated-messages'],
  [detachedCalls],
  [longRequests],
  [oldMedia],
  [ageing],
  [outlivedLines],
];

/** These settle all that depends on what is left, once the note has its place. */
export const AFTER_NOTE: PassList<CutInput> = [
  [ownText],
  [terminalNoise, 'terminal-noise'],
  [tidyOldResults],
  [exactRepeats],
  [hostStubs, 'exact-repeats'],
  [supersededLines, 'superseded-lines'],
];

/** For a request that has too many bytes. */
export const FOR_BYTES: PassList<ArrivalInput> = [[boundThinking], [detachedCalls], [heavyMedia, 'old-media']];

/** Runs the passes that are not turned off. Each sees the changes of those before it. */
export function runPasses<Input extends ArrivalInput>(
  list: PassList<Input>,
  spans: readonly Span[],
  input: Input,
): void {
  for (const [pass, name] of list) {
    if (!name || input.context.runs(name)) applyChanges(input.window, pass(spans, input));
  }
}
