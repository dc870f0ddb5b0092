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

/** What a caller says about the view that a reply answers. */
export interface ReplyOrigin {
  readonly replyTo?: string;
  readonly revision?: string;
}

/**
 * The revision under which a reply's thinking is valid, and the list without the view that it answers. Thinking that is
 * left out costs a little, and thinking in the wrong view fails every later request, so any doubt leaves it out.
 */
export function placeReply(
  state: State,
  { replyTo, revision = replyTo?.split('-')[0] }: ReplyOrigin,
): { revision: string; unanswered: Unanswered[] } {
  const listed = stillExpected(state);
  const mayBeAnswered = ({ view }: Unanswered): boolean =>
    replyTo ? view === replyTo : !revision || view === UNKNOWN || view.startsWith(`${revision}-`);
  const candidates = listed.filter(mayBeAnswered);
  const views = new Set(replyTo ? [replyTo] : candidates.map(({ view }) => view));
  const wanted = revision ?? revisionOf(state);
  // A reply is valid only right after the messages that the model was sent.
  const here = viewId(state).replace(revisionOf(state), wanted);
  const isSure = views.size ? views.size === 1 && views.has(here) : revision !== undefined || !state.overtaken;

  // The latest goes, so that a view which is never answered lapses and does not pass its place on.
  const answered = candidates.at(-1);
  const others = listed.filter((entry) => entry !== answered);
  // A caller who names a revision and prepared the same view twice has retried, and no second reply is to come.
  const expected = isSure && revision && !replyTo ? others.filter(({ view }) => view !== here) : others;
  const forgotten = (entry: Unanswered): Unanswered => (mayBeAnswered(entry) ? { ...entry, view: UNKNOWN } : entry);
  return { revision: isSure ? wanted : UNKNOWN, unanswered: views.size > 1 ? expected.map(forgotten) : expected };
}
