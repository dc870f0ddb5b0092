// Some models sign their thinking for the exact request that they were sent. To know which request a reply answers,
// the state lists the views that `prepare` has handed out and that have had no reply yet.
import { messageId, recallsIn, revisionOf, type State, type Unanswered } from './state.ts';

/** Stands for a view that cannot be told. It equals no revision, so bound thinking is never shown under it. */
const UNKNOWN = 'unknown';
/** How long a reply is expected: twice the time that the providers' SDKs wait for one. */
const PATIENCE_MS = 20 * 60_000;
const MOST_LISTED = 64;

/** Names a view exactly: how the history is shown, the message at which it ends, and whether quotes follow that. */
export function viewId(state: State): string {
  const hasQuotes = recallsIn(state).at(-1)?.index === state.length - 1;
  return `${revisionOf(state)}-${messageId(state, state.length - 1) + 1}${hasQuotes ? 'q' : ''}`;
}

function stillExpected({ unanswered = [] }: State): Unanswered[] {
  return unanswered.filter(({ until }) => until > Date.now());
}

/** The list once `view` has been handed out. */
export function afterHandingOut(state: State, view: string): Unanswered[] {
  const all = [...stillExpected(state), { view, until: Date.now() + PATIENCE_MS }];
  if (all.length <= MOST_LISTED) return all;
  const [oldest, next, ...rest] = all;
  return [oldest.view === next.view ? next : { ...next, view: UNKNOWN }, ...rest];
}

/**
 * The revision under which a reply's thinking is valid, and the list without the view that it answers. Thinking that is
 * left out costs a little, and thinking in the wrong view fails every later request, so any doubt leaves it out.
 */
export function placeReply(state: State, replyTo?: string): { revision: string; unanswered: Unanswered[] } {
  const listed = stillExpected(state);
  const candidates = listed.filter(({ view }) => !replyTo || view === replyTo);
  const views = new Set(replyTo ? [replyTo] : candidates.map(({ view }) => view));
  const revision = replyTo?.split('-')[0] ?? revisionOf(state);
  // A reply is valid only right after the messages that the model was sent.
  const here = viewId(state).replace(revisionOf(state), revision);
  const isSure = views.size ? views.size === 1 && views.has(here) : !state.overtaken;

  // The latest goes, so that a view which is never answered lapses and does not pass its place on.
  const others = listed.filter((entry) => entry !== candidates.at(-1));
  const unanswered = views.size > 1 ? others.map((entry) => ({ ...entry, view: UNKNOWN })) : others;
  return { revision: isSure ? revision : UNKNOWN, unanswered };
}
