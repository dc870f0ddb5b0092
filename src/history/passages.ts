// Hosts put the passages that they retrieve into the person's message. This tells the two apart.
import { plural } from '../text/clip.ts';
import { gap } from '../text/markers.ts';
import { HOST_TAG } from './voices.ts';

/** Shorter passages are not worth a marker. */
const LEAST_LENGTH = 400;
/** Each unclosed tag costs a search to the end of the text, so only this many are tried. */
const MOST_UNCLOSED = 8;
const OPENING_TAG = /(?<!\S)<([a-z][\w.:-]*)(?:\s[^<>]{0,300})?>/gi;
const PASSAGES_LABEL =
  /^[#* ]{0,6}((retrieved|relevant|reference) )?([ck]ontext[eo]?|参考资料|上下文|sources?|documents?|passages?|search results?|knowledge)( information( is below)?)?[* ]{0,3}([:.：]|$)/im;
const QUESTION_LABEL = /^[#* ]{0,6}(user('s)? )?(question|query|frage|pregunta|问题|質問)[* ]{0,3}([:：]|$)/im;

type Range = [start: number, end: number];

function taggedRanges(text: string): Range[] {
  const ranges: Range[] = [];
  let unclosed = 0;
  OPENING_TAG.lastIndex = 0;
  for (let tag = OPENING_TAG.exec(text); tag && unclosed < MOST_UNCLOSED; tag = OPENING_TAG.exec(text)) {
    if (!HOST_TAG.test(tag[1])) continue;
    const closing = text.indexOf(`</${tag[1]}>`, tag.index);
    if (closing < 0) {
      unclosed++;
      continue;
    }
    OPENING_TAG.lastIndex = closing + tag[1].length + 3;
    const last = ranges.at(-1);
    if (last && !text.slice(last[1], tag.index).trim()) last[1] = OPENING_TAG.lastIndex;
    else ranges.push([tag.index, OPENING_TAG.lastIndex]);
  }
  return ranges;
}

/** A template with a label for the passages and one for the question, in either order. */
function labelledRanges(text: string): Range[] {
  const question = QUESTION_LABEL.exec(text);
  const passages = question && PASSAGES_LABEL.exec(text);
  return passages ? [[passages.index, question.index > passages.index ? question.index - 1 : text.length]] : [];
}

/** The person's own words, with a mark where retrieved passages stood. Nothing if the text has no such passages. */
export function withoutPassages(text: string): string | undefined {
  if (text.length < LEAST_LENGTH) return undefined;
  const tagged = taggedRanges(text);
  const ranges = (tagged.length ? tagged : labelledRanges(text)).filter(([start, end]) => end - start >= LEAST_LENGTH);
  if (!ranges.length) return undefined;
  let from = 0;
  let spoken = '';
  for (const [start, end] of ranges) {
    spoken += text.slice(from, start) + gap(`${plural(end - start, 'character')} omitted`);
    from = end;
  }
  return spoken + text.slice(from);
}
