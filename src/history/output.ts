// Takes what a tool printed out of the envelope that the host has put around it.
import { fieldsOf } from '../formats/shape.ts';

export interface Output {
  /** What the tool printed, without the host's envelope around it. */
  readonly text: string;
  /** What the request or the envelope says of a call that did not end well: "failed", "exit code 1", or that it still runs. */
  readonly status: string;
}

/** The status of a result that the request flags as an error. Nothing else is ever called a failure. */
const FAILED = 'failed';
/** Some lines of `Name: value` or of tags, and then a line that announces the output. */
const ENVELOPE = /^((?:[^\n]{0,200}\n){1,8}?)(?:Output:|<output>)[ \t]*(?:\n|$)/;
const EXIT_CODE = /(?:exit(?:ed)?(?: with)?[ _]?code|returncode)\W{1,3}(\d+)/i;
const RUNNING = /^.*\brunning\b.*$/im;
const REMINDER = '\n<system-reminder>';

function statusIn(envelope: string): string {
  const code = EXIT_CODE.exec(envelope)?.[1];
  return code === undefined ? (RUNNING.exec(envelope)?.[0] ?? '') : Number(code) ? `exit code ${code}` : '';
}

function withoutEnvelope(text: string): Output {
  if (/^\{\s*"(output|stdout|returncode|exit_code)"/.test(text)) {
    try {
      const { output, stdout = output, stderr, error, ...rest } = fieldsOf(JSON.parse(text));
      const printed = [stdout, stderr, error && `Error: ${JSON.stringify(error)}`].filter(Boolean).join('\n');
      if (typeof stdout === 'string' && typeof (stderr ?? '') === 'string')
        return { text: printed.trimEnd().toWellFormed(), status: statusIn(JSON.stringify(rest)) };
    } catch {
      // It only began like JSON.
    }
  }
  const [envelope, head] = ENVELOPE.exec(text) ?? [];
  if (envelope && /code|time|running/i.test(head))
    return { text: text.slice(envelope.length).replace(/<\/output>\s*$/, ''), status: statusIn(envelope) };
  const reminder = text.trimEnd().endsWith('</system-reminder>') ? text.indexOf(REMINDER) : -1;
  return { text: reminder < 0 ? text : text.slice(0, reminder), status: '' };
}

export function readOutput(result: string, isFlagged = false): Output {
  const { text, status } = withoutEnvelope(result);
  return { text, status: status || (isFlagged ? FAILED : '') };
}

export const hasFailed = ({ status }: Output): boolean => status === FAILED || status.startsWith('exit');
