// How a step is named in the ledger.
import { stringEnd } from '../json/scan.ts';
import { boundary, flatten } from '../text/clip.ts';
import { withoutSecrets } from '../text/secrets.ts';
import { HEADINGS } from './labels.ts';
import { plainJson } from './passages.ts';
import type { Step } from './record.ts';

const HEADING_LENGTH = 300;
/** A long argument is clipped to this, so that the ones after it are still shown. */
const ARGUMENT_LENGTH = 120;
/** A number this long may have been rounded when the request was parsed. */
const ROUNDED = /[:,[]-?(\d{16}|\d(\.\d+)?e\+)/;

function argumentsOf({ call }: Step): string {
  const { text = '', tool = '', input } = call?.part ?? {};
  const source = text.slice(tool.length + 1);
  if (call?.part.kind !== 'call' || (typeof input !== 'string' && ROUNDED.test(source))) return '…';
  if (!source.startsWith('{')) return source;
  let clipped = '';
  for (let at = 0; at < source.length && clipped.length < 2 * HEADING_LENGTH; ) {
    const quote = source.indexOf('"', at);
    if (quote < 0) return plainJson(clipped + source.slice(at));
    const end = stringEnd(source, quote);
    const isLong = end - quote > ARGUMENT_LENGTH + 20;
    const start = source.slice(quote, boundary(source, quote + ARGUMENT_LENGTH)).replace(/\\+(u\w{0,3})?$/, '');
    clipped += source.slice(at, quote) + (isLong ? `${start}…"` : source.slice(quote, end));
    at = end;
  }
  return plainJson(clipped);
}

/** A long command on one line. Its end stays too, since that is where a script runs or a message is signed. */
function bothEnds(text: string, length: number): string {
  const line = flatten(withoutSecrets(text), 3 * text.length);
  if (line.length <= length) return line;
  return `${line.slice(0, boundary(line, Math.floor(0.65 * length)))} … ${line.slice(boundary(line, line.length - Math.floor(0.35 * length)))}`;
}

/** What a step did, in full. Two steps with the same identity did the same thing. */
export const identityOf = ({ actions, call, carried, entered }: Step): string =>
  carried?.heading ??
  actions
    .map(({ kind, subject, directory }) => (kind === 'call' ? call?.part.text : `${directory ?? entered} ${subject}`))
    .join('\n');

/** A step's heading. `length` can be raised to tell it from another step that begins the same. */
export function headingOf(step: Step, showsDirectory: boolean, length = HEADING_LENGTH): string {
  if (step.carried) return step.carried.heading;
  const isOnlyAction = step.actions.length === 1 && step.actions[0].tool === step.call?.part.tool;
  const lines = step.actions.map(({ kind, tool, subject, directory }) => {
    const text =
      kind === 'command' ? subject : `${tool} ${kind === 'file' ? subject : isOnlyAction ? argumentsOf(step) : ''}`;
    const place = directory && showsDirectory ? ` (in ${flatten(directory, length)})` : '';
    return bothEnds(text, length) + place;
  });
  return HEADINGS[step.actions[0].kind === 'command' ? 'command' : 'call'] + lines.join(' ⏎ ');
}
