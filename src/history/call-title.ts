// How a call is named on one line.
import type { Part } from '../formats/format.ts';
import { plainJson } from '../json/plain.ts';
import { boundary, flatten } from '../text/clip.ts';
import { withoutSecrets } from '../text/secrets.ts';
import { type Action, stringsIn } from './describe-call.ts';

/** What the title of a shell command begins with. */
export const PROMPT = '$ ';
const TITLE_LENGTH = 280;
/** An argument of up to this many characters is never clipped. */
const LEAST_ARGUMENT = 60;
/** A number this long may have been rounded when the request was parsed. */
const ROUNDED = /[:,[]-?(\d{16}|\d(\.\d+)?e\+)/;

/** The arguments of a call that is no command, given the call's part if the action is all of it. */
function argumentsOf(input: unknown, call: Part | undefined, length: number): string {
  const source = call ? call.text.slice(`${call.tool} `.length) : (JSON.stringify(input) ?? '');
  if (typeof call?.input !== 'string' && ROUNDED.test(source)) return '…';
  if (!source.startsWith('{')) return bothEnds(source);
  // The long arguments share the length, so that the short ones after them are still shown.
  const each = length / Math.max(1, stringsIn(input).filter((text) => text.length > LEAST_ARGUMENT).length);
  return plainJson(withoutSecrets(source), Math.max(LEAST_ARGUMENT, Math.floor(each)), length + TITLE_LENGTH);
}

/** A long text on one line. Its end stays too, since that is where a script runs or a message is signed. */
function bothEnds(text: string): string {
  const ends =
    text.length > 8 * TITLE_LENGTH ? [text.slice(0, 4 * TITLE_LENGTH), text.slice(-4 * TITLE_LENGTH)] : [text];
  const line = flatten(withoutSecrets(ends.join('\n')), Number.POSITIVE_INFINITY);
  if (line.length <= TITLE_LENGTH) return line;
  const [head, tail] = [0.7 * TITLE_LENGTH, line.length - 0.3 * TITLE_LENGTH].map((at) =>
    boundary(line, Math.floor(at)),
  );
  return `${line.slice(0, head)} … ${line.slice(tail)}`;
}

/** With `isTelling`, a call whose only argument is its whole point, such as a cell of code, gets more room. */
export function callTitle(actions: readonly Action[], call?: Part, isTelling = false): string {
  const titles = actions.slice(0, 6).map(({ kind, tool, subject, access, directory, input, line }) => {
    if (line) return line.startsWith(PROMPT) ? line : `${tool} ${line}`;
    if (access?.kind === 'read' && access.firstLine) return `read ${subject} from line ${access.firstLine}`;
    if (access) return `${access.kind} ${subject}`;
    if (kind === 'command') return PROMPT + bothEnds(subject) + (directory ? ` (in ${directory})` : '');
    const length = (isTelling && stringsIn(input).length === 1 ? 3 : 1) * TITLE_LENGTH;
    return `${tool} ${argumentsOf(input, call?.kind === 'call' && call.tool === tool ? call : undefined, length)}`;
  });
  return flatten(titles.join('; '), 5 * TITLE_LENGTH) + (actions.length > titles.length ? '; …' : '');
}
