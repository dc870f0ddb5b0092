// What came of a call. Where its output does not make that certain, the output is quoted and gets no verdict.
import { lastLine, outcomeLine } from '../excerpts/excerpt.ts';
import { isFailure, isGrave, isVerdict } from '../excerpts/rank-lines.ts';
import { flatten, plural } from '../text/clip.ts';
import { withoutSecrets } from '../text/secrets.ts';
import { type Block, ownTextOf } from './block.ts';
import type { Action } from './describe-call.ts';
import type { Intent } from './intent.ts';
import { hasFailed, type Output, readOutput } from './output.ts';

export interface Ending {
  /** What the tool printed, as far as it may be quoted. */
  readonly text: string;
  /** Whether the call did what was asked, was refused, or has an answer that does not say. */
  readonly verdict: 'done' | 'refused' | 'unknown';
  /** How it ended, on one line. */
  readonly outcome: string;
}

/** An output up to this long is its own outcome. */
export const OUTCOME_LENGTH = 200;
const REFUSES =
  /\b(not|nothing|never|cannot|unable|fail\w*|error|reject\w*|refus\w*|denied|declined|cancell?ed|abort\w*|invalid|must|blocked|would|dry.?run|reverted|since|(no|0) (\w+ ){0,2}(replacements?|changes?|match\w*|edits?|such|occurrences?))\b|n't\b|Error\b|失败|失敗|错误|无法|未|エラー|(ok|success|applied|replacements)": ?(false|0)/i;
const CONFIRMS =
  /^\P{L}*$|\b(ok|done|true|succe\w+|updated|created|written|wrote|saved|applied|edited|modified|replaced|patched)\b|成功|已(更新|写入|保存)/iu;
const UNCHANGED = /^[^\n]{0,200}(unchanged|already (been )?read|not (been )?(changed|modified))[^\n]{0,200}$/i;

const isChange = ({ access }: Action): boolean => access !== undefined && access.kind !== 'read';

/** The first sentence of an answer, with a gap for each path and quotation, whose words say nothing of the outcome. */
const firstWords = (text: string): string =>
  text
    .slice(0, 400)
    .replace(/(?<![^\s`])\S*[\w)\]][./\\]\w\S*|`[^`]*`/g, (word) => (word.endsWith('.') ? '….' : '…'))
    .trim()
    .split(/\.\s|\n/, 1)[0];

function verdictOn(actions: readonly Action[], output: Output): Ending['verdict'] {
  const { text, status } = output;
  if (hasFailed(output)) return 'refused';
  if (actions.some(isChange)) {
    const words = firstWords(text).replace(/\b(0|no) (\w+ )?errors?\b|errors?": ?(null|false|""|\[\])/gi, '');
    if (REFUSES.test(words)) return 'refused';
    const isQualified = /will be|": ?false/.test(words) || /^error:/im.test(text.slice(0, 200));
    return CONFIRMS.test(words) && !status && !isQualified ? 'done' : 'unknown';
  }
  // It is short and opens with a complaint, as when a file does not exist.
  if (text.length <= 600 && isFailure(firstWords(text)) && !/[;{]$/m.test(text)) return 'refused';
  // A script that reads several things returns one text for all of them.
  return actions.length > 1 || !text || UNCHANGED.test(text) ? 'unknown' : 'done';
}

/** How a program ended, in its own words. */
function programOutcome(output: Output): string {
  const { text } = output;
  const stated = outcomeLine(text, hasFailed(output));
  // An exit code does not say why, and a failure in the middle of a log must not hide behind a last line that is fine.
  const onlyCode = stated !== undefined && /(code|status)\W{1,4}[1-9]/.test(stated) && stated.length < 40;
  const reason = !stated || onlyCode ? text.split('\n', 2000).find(onlyCode ? isFailure : isGrave) : undefined;
  return [...new Set([stated, reason])].filter(Boolean).join('\n') || `… ${lastLine(text).trim()}`;
}

function sizeOf(text: string, isSecret: boolean): string {
  let lines = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < text.length - 1; at = text.indexOf('\n', at + 1)) lines++;
  // A tool says in a last line of its own that it has left something out.
  const remark = /\n(\[[^\]\n]* [^\]\n]*\])\s*$/.exec(text.slice(-140))?.[1];
  return `(${lines > 1 ? plural(lines, 'line') : plural(text.length, 'character')})${remark && !isSecret ? ` ${withoutSecrets(remark)}` : ''}`;
}

/** The words of an output that say how the call ended. A file or a page has none. */
function outcomeWords(
  output: Output,
  verdict: Ending['verdict'],
  actions: readonly Action[],
  intent: Intent,
): string | undefined {
  const { text, status } = output;
  const isProgram = (intent.effects.length > 0 || status !== '') && actions.some(({ kind }) => kind === 'command');
  if (intent.isSecret) return [isProgram ? outcomeLine(text) : undefined].find((line) => line && isVerdict(line));
  if (actions.every(isChange)) return verdict === 'done' ? firstWords(text) : text;
  if (actions[0].access && verdict === 'done') return undefined;
  if (text.length <= OUTCOME_LENGTH) return text;
  if (isProgram) return programOutcome(output);
  return verdict === 'refused' ? text : undefined;
}

export function endingOf(
  block: Block | undefined,
  actions: readonly Action[],
  intent: Intent,
  personsMessage = '',
): Ending {
  // A result that may not be rewritten may hold rounded numbers, so it is not quoted either.
  if (!block || block.part.fixed) return { text: '', verdict: 'unknown', outcome: '' };
  const whole = ownTextOf(block);
  const output = readOutput(whole.slice(0, whole.length - personsMessage.length), block.part.failed);
  const verdict = verdictOn(actions, output);
  const words = outcomeWords(output, verdict, actions, intent);
  const told =
    words === undefined
      ? sizeOf(output.text, intent.isSecret)
      : flatten(withoutSecrets(words.slice(0, 2000)), OUTCOME_LENGTH + 40);
  const outcome =
    [output.status, told].filter(Boolean).join(': ') || (block.arrived.hasMedia ? '(media)' : '(no output)');
  return { text: intent.isSecret ? '' : output.text, verdict, outcome };
}
