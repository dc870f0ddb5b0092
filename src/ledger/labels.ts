export { HEADINGS } from '../text/note-wording.ts';
export const OTHER_NAMES = '[m';
export const OUTCOME = 'Ended: ';
