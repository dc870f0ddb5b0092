// Reads what a tool returned. Where that does not make the outcome certain, it is quoted and gets no verdict.
import { lastLine, outcomeLine } from '../excerpts/excerpt.ts';
import { isFailure, isGrave } from '../excerpts/rank-lines.ts';
import { fieldsOf } from '../formats/shape.ts';
import { flatten, plural } from '../text/clip.ts';
import { withoutSecrets } from '../text/secrets.ts';

export interface Output {
  /** What the tool printed, without the host's envelope around it. */
  readonly text: string;
  /** What the request or the envelope says of a call that did not end well: "failed", "exit code 1", or that it still runs. */
  readonly status: string;
}

/** An output up to this long is its own outcome. */
export const OUTCOME_LENGTH = 200;
/** The status of a result that the request flags as an error. Nothing else is ever called a failure. */
const FAILED = 'failed';
/** Some lines of `Name: value` or of tags, and then a line that announces the output. */
const ENVELOPE = /^((?:[^\n]{0,200}\n){1,8}?)(?:Output:|<output>)[ \t]*(?:\n|$)/;
const EXIT_CODE = /(?:exit(?:ed)?(?: with)?[ _]code|returncode)\W{1,3}(\d+)/i;
const RUNNING = /^.*\brunning\b.*$/im;
const REMINDER = '\n<system-reminder>';

function statusIn(envelope: string): string {
  const code = EXIT_CODE.exec(envelope)?.[1];
  return code === undefined ? (RUNNING.exec(envelope)?.[0] ?? '') : Number(code) ? `exit code ${code}` : '';
}

function withoutEnvelope(text: string): Output {
  if (/^\{\s*"(output|stdout|returncode|exit_code)"/.test(text)) {
    try {
      const { output, stdout = output, stderr = '', ...rest } = fieldsOf(JSON.parse(text));
      if (typeof stdout === 'string')
        return { text: `${stdout}\n${stderr}`.trimEnd().toWellFormed(), status: statusIn(JSON.stringify(rest)) };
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

const hasFailed = ({ status }: Output): boolean => status === FAILED || status.startsWith('exit');

/** The first sentence of an answer about a file, without paths and quotations, whose words say nothing of the outcome. */
const firstWords = (text: string): string =>
  text
    .slice(0, 400)
    .replace(/(?<![^\s`])\S*[\w)\]][./\\]\w\S*|`[^`]*`/g, (word) => (word.endsWith('.') ? '.' : ''))
    .trim()
    .split(/\.\s|\n/, 1)[0];

const REFUSES =
  /\b(not|never|cannot|unable|fail\w*|error|reject\w*|refus\w*|denied|declined|cancell?ed|abort\w*|invalid|must|blocked|would|reverted|since|(no|0) (\w+ ){0,2}(replacements?|changes?|match\w*|edits?|such|occurrences?))\b|n't\b|Error\b|失败|失敗|错误|无法|未|エラー|(ok|success|applied|replacements)": ?(false|0)/i;
const CONFIRMS =
  /^\P{L}*$|\b(ok|done|true|succe\w+|updated|created|written|wrote|saved|applied|edited|modified|replaced|patched)\b|成功|已(更新|写入|保存)/iu;

/** Whether a call did what was asked, was refused, or has an answer that does not say. */
export type Verdict = 'done' | 'refused' | 'unknown';

/** The verdict on a call that was to change a file. */
export function verdictOnChange(output: Output): Verdict {
  const words = firstWords(output.text).replace(/\b(0|no) (\w+ )?errors?\b|errors?": ?(null|false|""|\[\])/gi, '');
  if (hasFailed(output) || REFUSES.test(words)) return 'refused';
  const isQualified = /will be|": ?false/.test(words) || /^error:/im.test(output.text.slice(0, 200));
  return CONFIRMS.test(words) && !output.status && !isQualified ? 'done' : 'unknown';
}

/** Whether a call failed, or its output is short and opens with a complaint, as when a file does not exist. */
export const isRefusal = (output: Output): boolean =>
  hasFailed(output) || (output.text.length <= 600 && isFailure(firstWords(output.text)) && !/[;{]$/m.test(output.text));

/** The start of a text, on one line. */
export const quotedOpening = (text: string): string =>
  flatten(withoutSecrets(text.slice(0, 2000)), OUTCOME_LENGTH + 40);

/** How a program ended, in its own words. */
export function programOutcome(output: Output): string {
  const { text } = output;
  const stated = outcomeLine(text, hasFailed(output));
  // An exit code does not say why, and a failure in the middle of a log must not hide behind a last line that is fine.
  const onlyCode = stated !== undefined && /(code|status)\W{1,4}[1-9]/.test(stated) && stated.length < 40;
  const reason = !stated || onlyCode ? text.split('\n', 2000).find(onlyCode ? isFailure : isGrave) : undefined;
  return quotedOpening([...new Set([stated, reason])].filter(Boolean).join('\n') || `… ${lastLine(text).trim()}`);
}

/** How much a text holds, for an output that has no outcome to quote. */
export function sizeOf(text: string): string {
  let lines = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < text.length - 1; at = text.indexOf('\n', at + 1)) lines++;
  return `(${lines > 1 ? plural(lines, 'line') : plural(text.length, 'character')})`;
}
