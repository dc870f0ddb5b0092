import { compact, reduce } from '../../src/index.ts';
import { exchange, times, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';

/** Short exchanges, each with a tool of its own, that only make what came before them older. */
export const later = (count) => times(count, (i) => exchange(`later${i}`, `step${i}`, { i }, `done ${i}`));

export const chat = (...turns) => render('openai-chat', [user('Fix the nightly import.'), turns]);

export const resultOf = ({ body }, id) => body.messages.find((message) => message.tool_call_id === id)?.content;
export const passesOf = ({ report }) => [...new Set(report.edits.map((edit) => edit.pass))];

export const onArrival = (request, options) => compact(request, { counter: 'o200k', ...options });
export const byAge = (request, options) => reduce(request, { counter: 'o200k', disable: ['ledger'], ...options });
