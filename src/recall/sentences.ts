export { sentencesOf } from '../text/sentences.ts';
