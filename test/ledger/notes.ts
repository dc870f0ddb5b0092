import { notesFor } from '../../src/fold/notes-for.ts';
import { o200k } from '../../src/tokens/o200k.ts';
import { exchange, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';

let calls = 0;
export const step = (tool, input, output, options) => exchange(`call${calls++}`, tool, input, output, options);

/** The ledger of some steps, as if all of them had left. References are cut down to their message. */
export const notesWithin = (tokens, ...steps) =>
  notesFor(o200k, render('anthropic', [user('Go.'), steps]), tokens).replace(/(\[m\d+)[\w.-]*\]/g, '$1]');
export const notes = (...steps) => notesWithin(2000, ...steps);
