// Reads what a tool returned. Where that does not make the outcome certain, the ledger quotes it and gives no verdict.
import { lastLine, outcomeLine } from '../excerpts/excerpt.ts';
import { isFailure, isGrave, statesFailure } from '../excerpts/rank-lines.ts';
import { fieldsOf } from '../formats/shape.ts';
import { type Block, unshortened } from '../history/block.ts';
import { flatten } from '../text/clip.ts';
import { withoutSecrets } from '../text/secrets.ts';
import { FAILED } from './labels.ts';

export interface Output {
  /** What the tool printed, without the host's envelope around it. */
  readonly text: string;
  /** What the envelope says of a process that did not exit with 0, such as "exit code 1" or that it still runs. */
  readonly status: string;
  /** The request flags the result as an error. */
  readonly isFlagged: boolean;
}

/** An output up to this long is its own outcome. */
export const SHORT_OUTPUT = 280;
const OUTCOME_LENGTH = 160;
export const IN_BACKGROUND = /\bin (the )?background\b|\bbackground (job|task|process|shell|agent)/i;
/** Some lines of `Name: value` or of tags, and then a line that announces the output. */
const ENVELOPE = /^((?:[^\n]{0,200}\n){1,8}?)(?:Output:|<output>)[ \t]*(?:\n|$)/;
const EXIT_CODE = /(?:exit(?:ed)?(?: with)?[ _]code|returncode)\W{1,3}(\d+)/i;
const RUNNING = /^.*\brunning\b.*$/im;
const REMINDER = '\n<system-reminder>';

function statusIn(envelope: string): string {
  const code = EXIT_CODE.exec(envelope)?.[1];
  return code === undefined ? (RUNNING.exec(envelope)?.[0] ?? '') : Number(code) ? `exit code ${code}` : '';
}

/** How many characters at a text's start are the host's envelope, with its ids and timings. */
export function envelopeLength(text: string): number {
  const [envelope, head] = ENVELOPE.exec(text) ?? [];
  return envelope && /code|time|running/i.test(head) ? envelope.length : 0;
}

function unwrap(text: string): Omit<Output, 'isFlagged'> {
  if (/^\{\s*"(output|stdout|returncode|exit_code)"/.test(text)) {
    try {
      const fields: unknown = JSON.parse(text);
      const { output, stdout = output, stderr = '', ...rest } = fieldsOf(fields);
      if (typeof stdout === 'string')
        return { text: `${stdout}\n${stderr}`.trimEnd(), status: statusIn(JSON.stringify(rest)) };
    } catch {
      // It only began like JSON.
    }
  }
  const start = envelopeLength(text);
  if (start) return { text: text.slice(start).replace(/<\/output>\s*$/, ''), status: statusIn(text.slice(0, start)) };
  const reminder = text.trimEnd().endsWith('</system-reminder>') ? text.indexOf(REMINDER) : -1;
  return { text: reminder < 0 ? text : text.slice(0, reminder), status: '' };
}

export function readOutput(block: Block | undefined): Output {
  // A result that may not be rewritten may hold rounded numbers, so it is not quoted either.
  const whole = block && !block.part.fixed ? unshortened(block).text.value : '';
  const hasMarker = block?.marker !== undefined && !block.restored;
  const text = hasMarker ? whole.slice(0, Math.max(0, whole.lastIndexOf('\n'))) : whole;
  const printed = unwrap(text);
  return { text: printed.text, status: printed.status, isFlagged: Boolean(block?.part.failed) };
}

/** The first sentence of an answer about a file, without paths and quotations, whose words say nothing of the outcome. */
const verdictOf = (text: string): string =>
  text
    .slice(0, 400)
    .replace(/(?<![^\s`])\S*[\w)\]][./\\]\w\S*|`[^`]*`/g, (word) => (word.endsWith('.') ? '.' : ''))
    .trim()
    .split(/\.\s|\n/, 1)[0];

const REFUSES =
  /\b(not|never|cannot|unable|fail\w*|error|reject\w*|refus\w*|denied|declined|cancell?ed|abort\w*|invalid|must|blocked|would|reverted|since|(no|0) (\w+ ){0,2}(replacements?|changes?|match\w*|edits?|such|occurrences?))\b|n't\b|Error\b|失败|失敗|错误|无法|未|エラー|(ok|success|applied|replacements)": ?(false|0)/i;
const CONFIRMS =
  /^\P{L}*$|\b(ok|done|true|succe\w+|updated|created|written|wrote|saved|applied|edited|modified|replaced|patched)\b|成功|已(更新|写入|保存)/iu;

/** Whether a change was made, was refused, or has an answer that does not say. */
export function verdictOnChange({ text, status, isFlagged }: Output): 'made' | 'refused' | 'unknown' {
  const verdict = verdictOf(text).replace(/\b(0|no) (\w+ )?errors?\b|errors?": ?(null|false|""|\[\])/gi, '');
  if (isFlagged || status.startsWith('exit') || REFUSES.test(verdict)) return 'refused';
  const isQualified = /will be|": ?false/.test(verdict) || /^error:/im.test(text.slice(0, 200));
  return CONFIRMS.test(verdict) && !status && !isQualified ? 'made' : 'unknown';
}

/** Whether an output is short and opens with a complaint, as when a file does not exist. */
export const isRefusal = ({ text, isFlagged, status }: Output): boolean =>
  isFlagged || status.startsWith('exit') || (text.length <= 600 && isFailure(verdictOf(text)) && !/[;{]$/m.test(text));

/** Whether an output looks like a failure. That only raises its rank. */
export const seemsFailed = (output: Output, outcome: string): boolean => isRefusal(output) || statesFailure(outcome);

function statedOutcome({ text, isFlagged, status }: Output, isProgram: boolean): string {
  if (text.length <= (isProgram && !IN_BACKGROUND.test(text) ? OUTCOME_LENGTH : SHORT_OUTPUT)) return text;
  const hasFailed = isFlagged || status.startsWith('exit');
  if (!isProgram) return hasFailed ? text : '';
  const stated = outcomeLine(text, hasFailed);
  // An exit code does not say why, and a failure in the middle of a log must not hide behind a last line that is fine.
  const onlyCode = stated !== undefined && /(code|status)\W{1,4}[1-9]/.test(stated) && stated.length < 40;
  const reason = !stated || onlyCode ? text.split('\n').find(onlyCode ? isFailure : isGrave) : undefined;
  return [...new Set([stated, reason])].filter(Boolean).join('\n') || lastLine(text);
}

/** How a call ended, on one line. Only a program's output is searched for that: a file or a page has no outcome. */
export function outcomeOf(output: Output, isProgram: boolean): string {
  const stated = statedOutcome(output, isProgram);
  const quote = flatten(withoutSecrets(stated.slice(0, 2000)), stated === output.text ? SHORT_OUTPUT : OUTCOME_LENGTH);
  return [output.isFlagged ? FAILED : '', output.status, quote].filter(Boolean).join(': ');
}
