// When each part of a file was last read or written. The next edit is most often near the last one.
import type { Visit } from '../history/files.ts';
import { type Instruments, Text } from '../history/text.ts';
import { MOST_OPENED } from './fragments.ts';
import { BROAD_TOUCH, TELLING_LINE, WRITTEN_LINE_WEIGHT } from './tuning.ts';

interface Touch {
  readonly message: number;
  /** How much of the point of that step one of its lines was. */
  readonly focus: number;
}

function touchedBy({ access, step }: Visit): string {
  if (access.kind === 'edit') return access.replacements.map(({ after }) => after).join('\n');
  return access.kind === 'write' ? access.content : step.ending.text;
}

/** Returns a function that gives a passage's touch: the latest that two of its telling lines share. */
export function lastTouches(visits: readonly Visit[], instruments: Instruments): (passage: Text) => Touch {
  const focusOf = ({ access }: Visit, length: number): number =>
    (access.kind === 'read' ? 1 : WRITTEN_LINE_WEIGHT) / Math.sqrt(Math.sqrt(1 + length / BROAD_TOUCH));
  // All that no later visit has touched is from the first.
  const first = { message: visits[0].step.message, focus: focusOf(visits[0], touchedBy(visits[0]).length) };
  const touches = new Map<number, Touch>();
  for (const visit of visits.slice(1)) {
    const text = touchedBy(visit).slice(0, MOST_OPENED);
    const touch = { message: visit.step.message, focus: focusOf(visit, text.length) };
    for (const line of new Text(text, instruments).scan.lines) touches.set(line, touch);
  }
  return ({ scan: { lines, lineSpans } }) => {
    let [latest, second] = [first, first];
    for (let i = 0; touches.size > 0 && i < lines.length; i++) {
      const touch = lineSpans[2 * i + 1] - lineSpans[2 * i] < TELLING_LINE ? undefined : touches.get(lines[i]);
      if (touch && touch.message >= latest.message) [latest, second] = [touch, latest];
      else if (touch && touch.message > second.message) second = touch;
    }
    return second === first ? latest : second;
  };
}
