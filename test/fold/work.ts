// Long conversations for the tests of when cuts come.
import { clearCache } from '../../src/fold/cache.ts';
import { compact } from '../../src/index.ts';
import { assistant, exchange, times, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';
import { prose, sample, source } from '../support/texts.ts';

/** An agent that reads a file of `lines` lines at each step. */
export function work(steps, { lines = 60, model = 'claude-opus-5', format = 'anthropic', ...head } = {}) {
  const reads = times(steps, (at) =>
    exchange(`c${at}`, 'read', { path: `src/part${at}.ts` }, sample(source, lines, at)),
  );
  return render(format, [user('Read every part.'), reads], { model, ...head });
}

export function chat(turns) {
  const said = (at) => [assistant(sample(prose, 3, 2 * at)), user(sample(prose, 2, 2 * at + 1))];
  return render('openai-chat', [user('Hello.'), times(turns, said)]);
}

export const upTo = (request, count) => ({ ...request, messages: request.messages.slice(0, count) });

export function cold(request, options) {
  clearCache();
  return compact(request, options);
}

/** Whether a request begins with all the messages of the one before it. */
export const extendsRequest = (body, before) =>
  before.messages.every((message, at) => JSON.stringify(message) === JSON.stringify(body.messages[at]));
